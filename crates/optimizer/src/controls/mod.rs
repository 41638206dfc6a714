//! `/optimizer`: the menu, `status`, `doctor`, `help`, `session`, and commands that change a setting.

mod completions;
mod doctor;
mod help;
mod menu;
mod setting_command;
mod status;

use menu::{MenuChange, MenuRow, OpenMenu};
use runtime::CommandKind::{Slash, Subcommand};
use runtime::{Command, Feature, FeatureResult, SessionContext, UiMode, async_trait};
use std::rc::Rc;

const COMMAND_NAME: &str = "optimizer";
/// Used when another extension owns [`COMMAND_NAME`].
const FALLBACK_COMMAND_NAME: &str = "pi-optimizer";

pub(crate) struct ControlsFeature {
    session: SessionContext,
}

runtime::protocol! {
    feature ControlsFeature as "controls";
    hooks { "menu.change": MenuChange => Vec<MenuRow> = apply_menu_change; }
    effects { OpenMenu => (); }
}

impl ControlsFeature {
    pub(crate) fn new(session: SessionContext) -> Self {
        Self { session }
    }

    async fn run_main_command(self: Rc<Self>, arguments: String) -> FeatureResult {
        if arguments.is_empty() {
            return match self.session.info().mode {
                UiMode::Tui => menu::open_menu(&self.session).await,
                _ => status::show_status(&self.session).await,
            };
        }
        match self.session.find_subcommand(&arguments) {
            Some((subcommand, remainder)) => subcommand.run(remainder).await,
            None => setting_command::run_global_command(&self.session, &arguments).await,
        }
    }

    async fn run_status(self: Rc<Self>, _arguments: String) -> FeatureResult {
        status::show_status(&self.session).await
    }

    async fn run_doctor(self: Rc<Self>, _arguments: String) -> FeatureResult {
        doctor::show_diagnostics(&self.session).await
    }

    async fn run_help(self: Rc<Self>, _arguments: String) -> FeatureResult {
        help::show_help(&self.session)
    }

    async fn run_session(self: Rc<Self>, arguments: String) -> FeatureResult {
        setting_command::run_session_command(&self.session, &arguments).await
    }

    async fn apply_menu_change(&self, change: MenuChange) -> FeatureResult<Vec<MenuRow>> {
        menu::apply_change(&self.session, change).await
    }
}

#[async_trait(?Send)]
impl Feature for ControlsFeature {
    fn commands(self: Rc<Self>) -> Vec<Command> {
        let is_name_taken = self.session.info().other_commands.contains_key(COMMAND_NAME);
        let name = if is_name_taken { FALLBACK_COMMAND_NAME } else { COMMAND_NAME };
        let session = self.session.clone();
        vec![
            Command::new(Slash, name, "Settings, status and savings of pi-optimizer", &self, Self::run_main_command)
                .with_completions(move |arguments| completions::list_main_completions(&session, arguments)),
            Command::new(
                Subcommand,
                "status",
                "Show what is on, and where each value comes from",
                &self,
                Self::run_status,
            ),
            Command::new(Subcommand, "doctor", "Check the configuration and suggest fixes", &self, Self::run_doctor),
            Command::new(Subcommand, "help", "List the arguments of /optimizer", &self, Self::run_help),
            Command::new(
                Subcommand,
                "session",
                "<setting> <value>: change it for this session",
                &self,
                Self::run_session,
            )
            .with_completions(completions::list_session_completions),
        ]
    }

    async fn restore(self: Rc<Self>) -> FeatureResult {
        if let Some(owner) = self.session.info().other_commands.get(COMMAND_NAME) {
            let warning = format!("/{COMMAND_NAME} belongs to {owner}, so this package uses /{FALLBACK_COMMAND_NAME}");
            self.session.warn_once(warning);
        }
        Ok(())
    }

    async fn run_diagnostics(self: Rc<Self>) -> Vec<runtime::Diagnostic> {
        let mut diagnostics = doctor::check_settings_files(&self.session).await;
        diagnostics.extend(doctor::check_command_names(&self.session, COMMAND_NAME));
        diagnostics
    }
}
