//! A list of the files that are known not to pass.

use std::path::{Path, PathBuf};

/// Files that are known to fail or to be skipped, each with a reason.
///
/// ```
/// let known = nanoshade_shader_test::Known::parse("# A comment.\nb/c.shader_test: it is wrong")?;
/// assert_eq!(known.reason("a/b/c.shader_test".as_ref()), Some("it is wrong"));
/// assert_eq!(known.reason("ab/c.shader_test".as_ref()), None);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Known(Vec<(PathBuf, String)>);

impl Known {
    /// Reads lines of `PATH: REASON`, where `PATH` is the end of a file's path.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = (1..).zip(text.lines().map(str::trim));
        let entries = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let entry = |(number, line): (u32, &str)| match line.split_once(": ") {
            Some((path, reason)) if !path.is_empty() => Ok((path.into(), reason.into())),
            _ => Err(format!("line {number}: expected `PATH: REASON`")),
        };
        entries.map(entry).collect::<Result<_, _>>().map(Known)
    }

    /// Why a file does not pass, if it is listed.
    pub fn reason(&self, file: &Path) -> Option<&str> {
        self.0.iter().find(|(end, _)| file.ends_with(end)).map(|(_, reason)| reason.as_str())
    }
}
