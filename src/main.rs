//! The `pico-ai-bridge` command.

fn main() -> std::process::ExitCode {
    pico_ai_bridge::run_command_line()
}
