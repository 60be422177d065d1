//! The doctor's checks. They go through the tools where they can, so they see what Claude would.

mod machine;
mod server;

use crate::{
    api::chat,
    base::{progress::Progress, strings},
    cli::{discovery, discovery::Found},
    contract::{
        error::{Error, Result},
        results::{Check, CheckStatus, DoctorReport, Setting, Verbatim},
    },
    settings::{Settings, USUAL_BASE_URL, table},
    tools::{Call, Caller, Toolbox},
};

pub struct Doctor {
    given: Settings,
    /// As `given`, with the address that is tried if none was named.
    settings: Settings,
    /// The servers that were found, if none was named.
    found: Option<Vec<Found>>,
    toolbox: Toolbox,
    progress: Progress,
}

impl Doctor {
    pub async fn new(settings: Settings) -> Self {
        let mut tried = settings.clone();
        let mut found = None;
        if settings.text(table::BASE_URL).is_none() {
            let servers = found.insert(discovery::look().await);
            tried.set(
                table::BASE_URL,
                servers
                    .iter()
                    .find(|server| server.is_local)
                    .map_or(USUAL_BASE_URL, |server| &server.url),
            );
            // The user did not name this server, so it gets no key.
            tried.set(table::API_KEY, "");
        }
        Self {
            toolbox: Toolbox::new(&tried),
            given: settings,
            settings: tried,
            found,
            progress: Progress::default(),
        }
    }

    pub async fn examine(&self) -> DoctorReport {
        let mut report = DoctorReport {
            ok: true,
            settings: self.settings_in_force(),
            checks: Vec::new(),
            models: Vec::new(),
        };
        if let Some(found) = &self.found {
            let listed = |server: &Found| {
                check(
                    "found",
                    CheckStatus::Note,
                    format!("{} {}", server.url, server.how),
                    None,
                )
            };
            report.checks.extend(found.iter().map(listed));
            let url = self.settings.text(table::BASE_URL).unwrap_or_default();
            let detail = format!("PICO_BASE_URL is not set, so {url} is tried, with no key.");
            report.checks.push(check(
                "address",
                CheckStatus::Note,
                detail,
                Some("Name the server with PICO_BASE_URL or --base-url."),
            ));
        }
        if let Err(error) = self.settings.check() {
            report
                .checks
                .push(failed("settings", &error, "Correct that setting."));
        } else if let Err(last) = self.examine_server(&mut report).await {
            report.checks.push(last);
        }
        report.checks.extend(self.workspace());
        report.checks.extend(self.private_folders());
        report.checks.extend(self.cache());
        report.checks.push(self.ocr());
        report.ok = report
            .checks
            .iter()
            .all(|check| check.status != CheckStatus::Failed);
        report
    }

    /// Waits for a generation that is under way, because Pico does not survive its connection being
    /// closed.
    pub async fn shut_down(&self) {
        if self
            .call()
            .is_ok_and(|call| call.pico.queue.is_holding(chat::PATH))
        {
            self.toolbox.shut_down(async {}).await;
        }
    }

    fn settings_in_force(&self) -> Vec<Setting> {
        let mut shown = Vec::new();
        for setting in table::ALL {
            let source = match setting.kind {
                table::Kind::Secret => &self.given,
                _ => &self.settings,
            };
            // A bad value is not repeated, because it may hold a password.
            let value = source.in_force(setting);
            shown.push(Setting {
                name: setting.variable.into(),
                value: value.unwrap_or_else(|_| Some("(not valid)".to_owned())),
            });
        }
        shown
    }

    fn call(&self) -> Result<Call<'_>> {
        self.toolbox.begin(Caller::TERMINAL, &self.progress)
    }
}

fn check(name: &str, status: CheckStatus, detail: impl Into<String>, fix: Option<&str>) -> Check {
    Check {
        name: Verbatim::from(name),
        status,
        detail: detail.into(),
        fix: fix.map(str::to_owned),
    }
}

fn passed(name: &str, detail: impl Into<String>) -> Check {
    check(name, CheckStatus::Ok, detail, None)
}

/// The error's own hint comes before the `general_fix`.
fn failed(name: &str, error: &Error, general_fix: &str) -> Check {
    check(
        name,
        CheckStatus::Failed,
        strings::clip(&error.failure.cause(), 300),
        error.failure.hint().or(Some(general_fix)),
    )
}
