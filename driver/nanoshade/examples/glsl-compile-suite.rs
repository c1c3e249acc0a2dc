//! Runs piglit's GLSL parser tests against a list of known failures, which may only shrink.
//!
//!     glsl-compile-suite FOLDER KNOWN
//!
//! Each line of `KNOWN` is a file, a colon and the reason. A failure that is not listed, or a listed
//! file that passes, fails the run and is printed in that form.

use nanoshade::{
    MemoryIncludes, Options, Report, Severity, SourceFile, check_syntax, in_parallel, link,
};
use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};

fn files(folder: &Path, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { files(&path, found)? } else { found.push(path) }
    }
    Ok(())
}

/// Links a file as a program of its own, if it is `wanted`.
fn link_alone(path: &Path, wanted: bool) -> Result<(), Report> {
    let mut options = Options::default();
    options.glsl.separable = true;
    options.glsl.auto_map_locations = true;
    if wanted {
        link(&[SourceFile::read(path)?], &options, &mut MemoryIncludes::default())?;
    }
    Ok(())
}

/// Why a file does not get the answer that its `[config]` expects.
fn failure(path: &Path) -> Option<String> {
    let text = String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned();
    let is_valid = text.split_once("expect_result:")?.1.trim_start().starts_with("pass");
    let is_linked = text
        .split_once("check_link:")
        .is_some_and(|(_, rest)| rest.trim_start().starts_with("true"));
    let errors: Vec<String> =
        match check_syntax(path, &Options::default()).and_then(|_| link_alone(path, is_linked)) {
            Ok(()) => Vec::new(),
            Err(report) => report
                .iter()
                .filter(|(said, _)| said.severity == Severity::Error)
                .map(|(said, _)| said.message.clone())
                .collect(),
        };
    // To refuse an extension is right unless the file's `[config]` says that it needs it.
    let needed = text.lines().find(|line| line.contains("require_extensions:")).unwrap_or("");
    let is_gap = |error: &String| match error.strip_prefix("extension not supported: ") {
        Some(name) => needed.contains(name),
        None => error.contains("not supported"),
    };
    match errors.first() {
        None => (!is_valid).then(|| "an invalid shader is accepted".into()),
        Some(first) => (is_valid || errors.iter().all(is_gap)).then(|| first.clone()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [folder, known] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("expected FOLDER KNOWN".into());
    };
    let known = std::fs::read_to_string(known)?;
    let known: BTreeSet<_> =
        known.lines().filter_map(|line| Some(line.split_once(": ")?.0)).collect();
    let mut paths = Vec::new();
    files(Path::new(folder), &mut paths)?;
    paths.sort();
    let (mut passed, mut surprises) = (0, 0);
    for (path, failure) in paths.iter().zip(in_parallel(2, &paths, |path| failure(path))) {
        let name = path.strip_prefix(folder)?.display().to_string();
        passed += usize::from(failure.is_none());
        if failure.is_some() != known.contains(&*name) {
            println!("{name}: {}", failure.as_deref().unwrap_or("passes; take it off the list"));
            surprises += 1;
        }
    }
    eprintln!(
        "glsl-compile: {passed} of {} files get the right answer, and {} are known not to",
        paths.len(),
        known.len()
    );
    if surprises == 0 {
        Ok(())
    } else {
        Err(format!("{surprises} files differ from the list").into())
    }
}
