//! `nanoshade test`, on the project's own `.shader_test` files and on spoilt copies of them.

use std::path::{Path, PathBuf};
use std::process::Command;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders/tests")
}

fn text(name: &str) -> String {
    std::fs::read_to_string(folder().join(name).with_extension("shader_test")).unwrap()
}

fn finish(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), said)
}

fn command(flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nanoshade"));
    command.arg("test").args(flags.split_whitespace());
    command
}

/// Runs a folder that has these files.
fn run(flags: &str, files: &[(&str, &str)]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    finish(command(flags).arg(".").current_dir(folder.path()))
}

#[track_caller]
fn assert_says((status, said): (i32, String), wanted: i32, parts: &[&str]) {
    assert!(status == wanted && parts.iter().all(|part| said.contains(part)), "{status}: {said}");
}

#[test]
fn the_projects_files_pass_through_every_pipeline() {
    for flags in ["--validate", "--validate --pipeline lowered -O"] {
        assert_says(finish(command(flags).arg(folder())), 0, &[" passed, 0 failed, 0 skipped\n"]);
    }
}

/// Changing the last number of any probe in any file must fail on that line.
#[test]
fn every_changed_probe_fails() {
    let (mut files, mut wanted) = (Vec::new(), Vec::new());
    for path in nanoshade_shader_test::find_files(&[folder()]).unwrap() {
        let text = std::fs::read_to_string(path).unwrap();
        let lines: Vec<_> = text.lines().collect();
        // The last probe of each kind stands for the others.
        let kinds: std::collections::BTreeMap<String, _> = (0..lines.len())
            .filter(|&at| lines[at].trim_start_matches("relative ").starts_with("probe"))
            .map(|at| (lines[at].chars().filter(char::is_ascii_alphabetic).collect(), at))
            .collect();
        for at in kinds.into_values() {
            let line = lines[at].trim_end_matches(')');
            let changed = format!("{}77)", &line[..=line.rfind([' ', '(']).unwrap()]);
            let name = format!("{}.shader_test", files.len());
            wanted.push(format!("FAIL ./{name}\n    line {}: {changed}\n", at + 1));
            files.push((name, [&lines[..at], &[&changed], &lines[at + 1..]].concat().join("\n")));
        }
    }
    wanted.push(format!("\n0 passed, {} failed, 0 skipped\n", files.len()));
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
    assert_says(run("", &files), 1, &wanted.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_failure_shows_both_values() {
    let wrong = text("glsl/uniforms").replace("all rgba 0.2 0.4", "all rgba 0.2 0.5");
    let said = "at (0, 0): expected (0.2, 0.5, 0.6, 1), actual (0.2, 0.4, 0.6, 1)";
    assert_says(run("", &[("a.shader_test", &wrong)]), 1, &[said]);
}

#[test]
fn what_is_not_understood_fails() {
    let good = text("glsl/uniforms");
    for (added, said) in [
        ("levitate 3", "levitate 3\n    unknown command"),
        ("uniform float absent 1", "no uniform `absent`"),
        ("probe rgb 250 0 0 0 0", "not inside an image"),
        ("draw rect 1 2 three 4", "expected a number, found `three`"),
        ("ssbo 0 99999999999", "more than the limit"),
        ("link error", "the shaders linked"),
        ("[mesh shader]", "unknown section [mesh shader]"),
        ("link error\n[vertex shader]\nvoid f() { undeclared; }", "`undeclared` is not declared"),
    ] {
        assert_says(run("", &[("a.shader_test", &format!("{good}{added}\n"))]), 1, &[said]);
    }
    assert_says(run("", &[("empty.shader_test", "")]), 1, &["0 passed, 1 failed"]);
}

#[test]
fn a_file_may_be_saved_on_windows() {
    let saved = format!("\u{feff}{}", text("glsl/uniforms").replace('\n', "\r\n"));
    assert_says(run("", &[("a.shader_test", &saved)]), 0, &["1 passed"]);
}

#[test]
fn a_skip_says_why() {
    let future = text("glsl/uniforms").replace("GLSL >= 1.20", "GLSL >= 5.00");
    let said =
        "SKIP ./a.shader_test\n    it requires GLSL >= 5.00\n0 passed, 0 failed, 1 skipped\n";
    assert_says(run("", &[("a.shader_test", &future)]), 0, &[said]);
}

#[test]
fn known_failures_only_shrink() {
    let good = text("glsl/uniforms");
    let (bad, future) = (format!("{good}levitate\n"), good.replace("1.20", "5.00"));
    let with = |text, list| run("--known list", &[("a.shader_test", text), ("list", list)]);
    assert_eq!(with(&bad, "a.shader_test: why"), (0, "0 passed, 1 failed, 0 skipped\n".into()));
    assert_says(with(&good, "a.shader_test: why"), 1, &["take it off the list"]);
    assert_says(with(&bad, ""), 1, &["FAIL"]);
    assert_says(with(&future, ""), 1, &["SKIP"]);
    assert_says(with(&good, "a.shader_test"), 1, &["line 1: expected `PATH: REASON`"]);
}

#[test]
fn wrong_usage_and_missing_things_are_told_apart() {
    assert_says(finish(&mut command("")), 2, &["<PATH>"]);
    assert_says(finish(&mut command(". --share 3/2")), 2, &["K from 1 to N"]);
    assert_says(run("", &[]), 1, &["no .shader_test files"]);
    assert_says(finish(&mut command("absent.shader_test")), 1, &["absent.shader_test"]);
    let mut driverless = command("");
    driverless
        .arg(folder())
        .env("VK_DRIVER_FILES", "absent.json")
        .env("VK_ICD_FILENAMES", "absent.json");
    assert_says(finish(&mut driverless), 1, &["no Vulkan driver", "mesa-vulkan-drivers"]);
}
