//! The doctor's report as one screen of text.

use crate::{
    cli::screen,
    contract::results::{CheckStatus, DoctorReport, Model},
};

pub fn render(report: &DoctorReport) -> String {
    let settings = report.settings.iter().map(|setting| {
        vec![
            setting.name.0.clone(),
            setting.value.clone().unwrap_or("(not set)".into()),
        ]
    });
    let checks = report.checks.iter().flat_map(|check| {
        let mark = match check.status {
            CheckStatus::Ok => "ok",
            CheckStatus::Note => "note",
            CheckStatus::Failed => "FAIL",
        };
        let fix = check
            .fix
            .iter()
            .map(|fix| vec![String::new(), String::new(), format!("-> {fix}")]);
        [vec![
            mark.to_owned(),
            check.name.0.clone(),
            check.detail.clone(),
        ]]
        .into_iter()
        .chain(fix)
    });
    let mut sections = vec![
        table("Settings", settings.collect()),
        table("Checks", checks.collect()),
    ];
    if !report.models.is_empty() {
        let header = ["NAME", "SIZE", "CAPABILITIES"].map(str::to_owned).to_vec();
        sections.push(table(
            "Models",
            [header]
                .into_iter()
                .chain(report.models.iter().map(model_row))
                .collect(),
        ));
    }
    sections.push(
        if report.ok {
            "No check failed."
        } else {
            "A check failed. Its fix is under it."
        }
        .to_owned(),
    );
    sections.join("\n\n")
}

fn model_row(model: &Model) -> Vec<String> {
    let name = model.id.as_ref().or(model.name.as_ref()).cloned();
    let size = model.size_gb.as_ref().map(|size| format!("{size} GB"));
    let capabilities = model
        .capabilities
        .as_ref()
        .and_then(|listed| Some(listed.0.as_ref()?.join(", ")));
    [name, size, capabilities]
        .map(|cell| cell.unwrap_or_else(|| "unknown".to_owned()))
        .to_vec()
}

fn table(title: &str, rows: Vec<Vec<String>>) -> String {
    format!("{title}\n{}", screen::columns(rows))
}
