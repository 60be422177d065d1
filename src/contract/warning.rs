//! The warnings that a map's row can have. Stored rows hold their sentences, so a sentence must not
//! change.

use super::results::Notice;

/// It leads from a warning to the places that it is about.
const PLACES: &str = " See ";

macro_rules! warnings {
    ($($name:ident => $sentence:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Warning {
            $($name),*
        }

        impl Warning {
            /// It quotes nothing of a file.
            pub fn sentence(self) -> &'static str {
                match self {
                    $(Self::$name => $sentence),*
                }
            }

            /// Reads a stored row's warning back. None for words that a user or another version
            /// wrote there.
            pub fn of_stored(stored: &Notice) -> Option<Self> {
                match stored.0.split(PLACES).next()? {
                    $($sentence => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

warnings! {
    Condensed => "It did not fit the context, so the answer was made from notes on its parts. \
        To translate or rewrite all of a file, use output_dir.",
    CutNotes => "Some partial answers were cut off by their token limit, so details may be missing.",
    NothingNoted => "The model found nothing relevant in any part of the input.",
    PicturesLeftOut => "Images and scanned pages cannot be ranked, so they were not read. Without terms and read_tokens they are.",
    FarShorter => "The answer for a part is far shorter than its text, so the model may have left some out.",
    FarLonger => "The answer for a part is far longer than its text, so the model may have made some up.",
    FewerParagraphs => "The answer for a part has fewer paragraphs than its text, so the model may have left some out.",
    FewerLines => "The answer for a part has fewer lines than its text, so the model may have left some out.",
    Unchanged => "The model changed nothing.",
    Fragments => "Some text was rewritten in fragments, and may read less well.",
    LeftAsItWas => "Some text got no usable answer, and stands as it was.",
    Copied => "The model rewrote most of the text, and copied some.",
    TextBoxes => "Not rewritten: text boxes.",
    Comments => "Not rewritten: comments.",
    Deletions => "Not rewritten: tracked deletions.",
    Properties => "Not rewritten: properties, such as the title and the authors' names.",
    Fields => "Not rewritten: fields and the targets of links.",
    Pictures => "Not rewritten: pictures, their descriptions, or the file's preview.",
    Objects => "Not rewritten: charts, diagrams, equations or embedded content.",
    HtmlBlocks => "Not rewritten: text in blocks of HTML.",
    Attributes => "Not rewritten: the labels of tabs, and text in the attributes of tags.",
    UnknownSyntax => "Not rewritten: lines in a syntax that the bridge does not know.",
    LinkedHeadings => "Not rewritten: headings that a wiki link finds by their text.",
    Compared => "Not rewritten: cells whose text a formula, a table or a filter relies on.",
    Speakers => "Not rewritten: the names of speakers.",
    NowUtf8 => "The new text has letters that the file's encoding lacks, so it is written as UTF-8.",
}

impl Warning {
    /// With the `places` in the file that a person should look at.
    pub fn at(self, places: &str) -> Notice {
        Notice(format!("{}{PLACES}{places}.", self.sentence()))
    }
}

impl From<Warning> for Notice {
    fn from(warning: Warning) -> Self {
        Self(warning.sentence().to_owned())
    }
}
