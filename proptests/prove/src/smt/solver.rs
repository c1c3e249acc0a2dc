//! A solver, run as a process.

use super::Answer;
use crate::internal::*;
use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use wait_timeout::ChildExt;

/// z3 or cvc5.
#[derive(Clone, Debug)]
pub struct Solver(OsString);

impl Solver {
    /// The program that `NANOSHADE_SOLVER` names, or else the first of the two that is installed.
    pub fn find() -> Result<Self, String> {
        let names = std::env::var_os("NANOSHADE_SOLVER")
            .map_or(vec!["z3".into(), "cvc5".into()], |name| vec![name]);
        let runs = |name: &OsString| {
            Command::new(name).arg("--version").output().is_ok_and(|output| output.status.success())
        };
        let missing = "proving needs the SMT solver z3 or cvc5, on the path or named by NANOSHADE_SOLVER; on Debian, `apt install z3`";
        names.into_iter().find(runs).map(Self).ok_or_else(|| missing.into())
    }

    pub(crate) fn run(&self, script: &str, time: Duration) -> Answer {
        let output = || {
            let (mut input, mut output) =
                (tempfile::Builder::new().suffix(".smt2").tempfile()?, tempfile::tempfile()?);
            input.write_all(script.as_bytes())?;
            let mut child = Command::new(&self.0)
                .arg(input.path())
                .stdin(Stdio::null())
                .stdout(output.try_clone()?)
                .stderr(Stdio::null())
                .spawn()?;
            if child.wait_timeout(time)?.is_none() {
                child.kill().and_then(|()| child.wait())?;
                return Ok(None);
            }
            let mut text = String::new();
            output.rewind().and_then(|()| output.read_to_string(&mut text)).map(|_| Some(text))
        };
        match output() {
            Ok(Some(text)) => answer(&text),
            Ok(None) => Answer::Unknown("the solver has run out of time".into()),
            Err(error) => Answer::Unknown(format!("the solver cannot be run: {error}")),
        }
    }
}

/// An error comes before the answer, so one on a script that the solver has only half understood does not count.
fn answer(text: &str) -> Answer {
    match text.split_once('\n').map_or((text, ""), |(first, rest)| (first.trim(), rest)) {
        ("unsat", _) => Answer::Impossible,
        ("sat", values) => {
            let value = |pair: &str| {
                let (number, value) = pair.strip_prefix('n')?.split_once('#')?;
                let bits = u64::from_str_radix(
                    value.get(1..)?.trim_end_matches([')', ' ', '\r', '\n']),
                    if value.starts_with('x') { 16 } else { 2 },
                );
                Some((Term(number.trim().parse().ok()?), bits.ok()?))
            };
            Answer::Possible(values.split('(').filter_map(value).collect())
        }
        (other, _) => Answer::Unknown(format!("the solver says `{other:.200}`")),
    }
}
