//! A command with a faulty pass in it. This test program is also that command.

mod support;

use libtest_mimic::{Arguments, Trial};
use nanoshade::prelude::*;
use std::process::{Command, ExitCode};
use support::Folder;

/// Drops the definition of a value that is still used, which only later passes trip over.
struct LoseSums;

impl Edit<Inlined> for LoseSums {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Inlined>) {
        if e.op(inst).to::<Math>().is_none_or(|math| math.op != Op::Add) {
            e.keep(self, inst);
        }
    }
}

fn faulty(fault: &str) -> Step<Inlined, Inlined> {
    match fault {
        "panic" => Step::new("faulty", |_| panic!("out of ideas")),
        _ => Step::new("faulty", |module| Editor::run(module, &mut LoseSums)),
    }
}

fn is_blamed_and_reproduced(fault: &str, message: &str) {
    let shader = "#version 450
        layout(location = 0) in float x;
        layout(location = 0) out float y;
        void main() { float sum = x + x; y = sum; }";
    let folder = Folder::with(&[("a.frag", shader)]);
    let run = |arguments: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let ran = folder.start(command.args(arguments.split(' ')).env("FAULT", fault));
        assert!(ran.status == 1 && ran.said.contains(message), "{}", ran.said);
        ran.said
    };
    let again = "opt nanoshade-failures/a.frag.faulty.ir --pass faulty";
    let said = run("compile a.frag");
    assert!(said.contains("internal error in `faulty`") && said.contains(again), "{said}");
    assert!(run(again).contains("internal error in `faulty`"));
    assert_eq!(folder.names(""), ["a.frag", "nanoshade-failures"]);
    assert!(run("check a.frag").contains("error: faulty: "));
    assert!(run("fuzz --cases 2 --no-optimize").contains(": faulty: "));
}

fn main() -> ExitCode {
    if let Ok(fault) = std::env::var("FAULT") {
        return nanoshade::cli::main(Extras::default().with(faulty(&fault)));
    }
    let trials = [("panic", "out of ideas"), ("scope", "not in scope")].map(|(fault, message)| {
        Trial::test(fault, move || {
            is_blamed_and_reproduced(fault, message);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}
