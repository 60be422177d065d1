//! Articles with questions on them.

use std::{fs, path::Path};

use crate::support::*;

pub struct Question {
    pub text: String,
    pub answer: String,
    pub paragraph: String,
    /// The sentence that holds the answer.
    pub sentence: String,
}

pub struct Corpus {
    pub name: String,
    pub articles: Vec<(String, String)>,
    pub questions: Vec<Question>,
}

pub fn squeezed(text: &str) -> String {
    text.replace('\u{FEFF}', "")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

impl Corpus {
    pub fn read(path: &Path) -> Self {
        let file: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        let mut corpus = Self {
            name: path.file_name().unwrap().display().to_string(),
            articles: Vec::new(),
            questions: Vec::new(),
        };
        for (number, article) in file["data"].as_array().unwrap().iter().enumerate() {
            let paragraphs = article["paragraphs"].as_array().unwrap();
            let texts: Vec<String> = paragraphs
                .iter()
                .map(|paragraph| squeezed(paragraph["context"].as_str().unwrap()))
                .collect();
            for (paragraph, text) in paragraphs.iter().zip(&texts) {
                for asked in paragraph["qas"].as_array().unwrap() {
                    let context = paragraph["context"].as_str().unwrap();
                    let answer = &asked["answers"][0];
                    let at = context
                        .char_indices()
                        .nth(answer["answer_start"].as_u64().unwrap() as usize)
                        .map_or(0, |(at, _)| at);
                    let ends = || {
                        context
                            .match_indices(". ")
                            .chain(context.match_indices('。'))
                            .map(|(at, mark)| at + mark.len())
                    };
                    let sentence = ends().filter(|end| *end <= at).max().unwrap_or(0)
                        ..ends()
                            .filter(|end| *end > at)
                            .min()
                            .unwrap_or(context.len());
                    corpus.questions.push(Question {
                        text: asked["question"].as_str().unwrap().into(),
                        answer: answer["text"].as_str().unwrap().into(),
                        paragraph: text.clone(),
                        sentence: start_of(&squeezed(&context[sentence])),
                    });
                }
            }
            corpus
                .articles
                .push((format!("{number}.md"), texts.join("\n\n")));
        }
        corpus
    }

    /// Articles on invented towns. The questions repeat the text's words, so they are easier than
    /// real ones.
    pub fn invent() -> Self {
        let syllables = [
            "bra", "dun", "fel", "gor", "hal", "kir", "lom", "mar", "nes", "pol", "rud", "sev",
            "tor", "vin", "wel", "zan",
        ];
        let filler =
            "The market is held on the square by the river, and the road to the coast is closed in winter. ".repeat(7);
        let question = |index: usize| {
            let town = [syllables[index % 16], syllables[index / 16], "by"].concat();
            let year = (1500 + index).to_string();
            let sentence =
                format!("The old bridge of {town} was built in {year} by the guild of masons.");
            Question {
                text: format!("When was the bridge of {town} built?"),
                answer: year,
                paragraph: format!("{filler}{sentence}"),
                sentence,
            }
        };
        let questions: Vec<Question> = (0..240).map(question).collect();
        let article = |(number, five): (usize, &[Question])| {
            (
                format!("{number}.md"),
                five.iter()
                    .map(|one| one.paragraph.as_str())
                    .collect::<Vec<_>>()
                    .join("\n\n"),
            )
        };
        Self {
            name: "invented articles".into(),
            articles: questions.chunks(5).enumerate().map(article).collect(),
            questions,
        }
    }

    pub fn folder(&self) -> Folder {
        let folder = Folder::new();
        self.articles
            .iter()
            .for_each(|(name, text)| drop(folder.write(&format!("in/{name}"), text)));
        folder
    }

    pub fn text(&self) -> String {
        self.articles
            .iter()
            .map(|(_, text)| text.as_str())
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// At most 200 characters, cut between words if there are any, since half a word is a misquote.
fn start_of(sentence: &str) -> String {
    let Some((end, _)) = sentence.char_indices().nth(200) else {
        return sentence.to_owned();
    };
    let space = sentence[..end].rfind(' ').filter(|space| *space > end / 2);
    sentence[..space.unwrap_or(end)].to_owned()
}
