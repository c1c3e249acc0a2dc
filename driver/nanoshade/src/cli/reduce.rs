//! `nanoshade reduce`.

use super::messages::{self, Done, Failed};
use super::output;
use super::progress::ProgressBar;
use nanoshade_spirv_reader::{is_binary, is_listing, list, unlist};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

#[derive(clap::Args)]
pub struct Reduce {
    /// GLSL, HLSL, SPIR-V or IR text
    file: PathBuf,
    /// A shell command that succeeds while the shader is interesting. {} stands for the shader, which
    /// otherwise goes at the end
    #[arg(long, value_name = "CMD")]
    test: String,
    /// The smallest shader so far, or - for standard output [default: reduced.NAME beside the input]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A test that runs for longer finds the shader uninteresting
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
}

impl Reduce {
    pub fn run(self) -> Done {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let beside = |prefix: &str| self.file.with_file_name(format!("{prefix}.{name}"));
        let path = self.output.clone().unwrap_or_else(|| beside("reduced"));
        output::spare_inputs([&path], [&self.file])?;
        let bytes = std::fs::read(&self.file).map_err(|cause| {
            messages::error(format!("cannot read {}: {cause}", self.file.display()))
        })?;
        // Beside the input and with its extensions, a candidate has the same includes and stage.
        let candidate = beside(&format!("candidate{}", std::process::id()));
        let text = if is_binary(&bytes) {
            list(&bytes).map_err(messages::error)?
        } else {
            nanoshade_diagnostics::decode(&bytes)
        };
        let result = self.reduce(&text, &candidate, &path);
        let _ = std::fs::remove_file(&candidate);
        save(&path, &result?)
    }

    fn reduce(&self, text: &str, candidate: &Path, path: &Path) -> Result<String, Failed> {
        if !self.is_interesting(text, candidate)? {
            let file = self.file.display();
            return Err(messages::error(format!("the test does not succeed on {file} itself")));
        }
        let (progress, mut size) = (ProgressBar::new(0), text.len());
        let reduce = if is_listing(text) {
            nanoshade_reduce::reduce_lines
        } else {
            nanoshade_reduce::reduce
        };
        let reduced = reduce(text, |text: &str| {
            progress.show(|| format!("{size} bytes"));
            let is_interesting = self.is_interesting(text, candidate)?;
            if is_interesting && path.metadata().map_or(path != Path::new("-"), |old| old.is_file())
            {
                size = text.len();
                save(path, text)?;
            }
            Ok(is_interesting)
        });
        progress.clear();
        reduced
    }

    fn is_interesting(&self, text: &str, candidate: &Path) -> Result<bool, Failed> {
        save(candidate, text)?;
        let test =
            if self.test.contains("{}") { &self.test } else { &format!("{} {{}}", self.test) };
        let mut shell = Command::new("sh");
        shell
            .arg("-c")
            .arg(test.replace("{}", "\"$1\""))
            .arg("sh")
            .arg(Path::new(".").join(candidate));
        shell.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // In a group of its own, all that a slow test started can be stopped with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        let mut run = || {
            let mut child = shell.spawn()?;
            let status = child.wait_timeout(Duration::from_secs(self.timeout))?;
            if status.is_none() {
                Command::new("sh")
                    .arg("-c")
                    .arg(format!("kill -s KILL -- -{}", child.id()))
                    .status()?;
                child.kill().and_then(|()| child.wait())?;
            }
            std::io::Result::Ok(status.is_some_and(|status| status.success()))
        };
        run().map_err(|cause| messages::error(format!("cannot run the test: {cause}")))
    }
}

/// SPIR-V is cut as its listing, and saved as words again.
fn save(path: &Path, text: &str) -> Done {
    if is_listing(text) { output::write(path, unlist(text)) } else { output::write(path, text) }
}
