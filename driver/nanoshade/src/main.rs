//! The `nanoshade` command.

fn main() -> std::process::ExitCode {
    nanoshade::cli::main(nanoshade::Extras::default())
}
