//! Workers that die and hang, played by a shell script.
#![cfg(unix)]

use nanoshade_shader_test::{Verdict, Workers};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// What it does with a file depends on the file's length. A path is sent as a list of its bytes.
const WORKER: &str = r#"
    echo '"Ready"'
    while read -r request; do
        case $request in
            *,*,*,*) damaged=yes ;;
            *,*,*) exec sleep 1000 ;;
            *,*) echo 'last words' >&2; kill -SEGV $$ ;;
            *) [ -z "$damaged" ] || exit 3 ;;
        esac
        printf 'noise\n{"Done":"Passed"}\n'
    done
"#;
const PASSES: &str = "a";
const CRASHES: &str = "ab";
const HANGS: &str = "abc";
const DAMAGES: &str = "abcd";

fn run(script: &str, files: &[&str], seconds: u64) -> Result<Vec<Verdict>, String> {
    let command = || {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    };
    let (files, mut verdicts): (Vec<_>, _) =
        (files.iter().map(PathBuf::from).collect(), Vec::new());
    let workers = Workers { command: &command, count: 1, timeout: Duration::from_secs(seconds) };
    workers.run(&files, |_, verdict| verdicts.push(verdict)).map(|()| verdicts)
}

#[test]
fn a_crash_costs_one_file() {
    let verdicts = run(WORKER, &[PASSES, CRASHES, PASSES], 600).unwrap();
    let [Verdict::Passed, Verdict::Failed(why), Verdict::Passed] = &verdicts[..] else {
        panic!("{verdicts:?}")
    };
    assert!(why.contains("SIGSEGV") && why.contains("last words"), "{why}");
}

#[test]
fn a_file_is_not_blamed_for_an_earlier_one() {
    assert_eq!(run(WORKER, &[DAMAGES, PASSES], 600), Ok(vec![Verdict::Passed; 2]));
}

#[test]
fn a_hang_is_stopped() {
    assert_eq!(
        run(WORKER, &[HANGS, HANGS], 1),
        Ok(vec![Verdict::Failed("it did not finish in 1s".into()); 2])
    );
}

#[test]
fn a_worker_that_cannot_start_ends_the_run() {
    assert!(run("exit 4", &[PASSES], 600).unwrap_err().contains("cannot start a worker"));
}
