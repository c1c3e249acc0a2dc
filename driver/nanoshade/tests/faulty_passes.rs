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

/// Subtracts where it should add, which leaves the program well formed.
#[derive(Default, Pass)]
struct Subtract;

impl<To: Core> Rule<Math, To> for Subtract {
    fn lower(&mut self, math: Math, b: &mut Lowering<Self, To>) -> Value {
        b.math(if math.op == Op::Add { Op::Sub } else { math.op }, &math.operands)
    }
}

fn faulty(fault: &str) -> Step<Inlined, Inlined> {
    match fault {
        "panic" => Step::new("faulty", |_| panic!("out of ideas")),
        "fragments" => Step::new("faulty", |module: Module<Inlined>| {
            assert!(module.header.stage != Stage::Fragment, "out of ideas");
            Ok(module)
        }),
        "modes" => Step::new("faulty", |mut module: Module<Inlined>| {
            module.header.modes.push(Mode::PointMode);
            Ok(module)
        }),
        "subtract" => Step::new("faulty", |module| pass!(Subtract: Inlined => Inlined).run(module)),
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
    assert!(!folder.names("nanoshade-failures").contains(&"a.frag.html".into()));
    assert!(run("check a.frag --explore").contains("a.frag.html shows what `faulty` did"));
    assert!(folder.names("nanoshade-failures").contains(&"a.frag.html".into()));
    assert!(run("fuzz --cases 2 --no-optimize").contains(": faulty: "));
}

/// A batch of a vertex, a fragment and another vertex shader fails, and writes just `outputs`.
fn fails_in_a_batch(fault: &str, message: &str, outputs: &[&str]) {
    let shader = "#version 450\nvoid main() {}";
    let folder = Folder::with(&[("a.vert", shader), ("b.frag", shader), ("c.vert", shader)]);
    let mut command = Command::new(std::env::current_exe().unwrap());
    let arguments = "compile a.vert b.frag c.vert -j 1 --out-dir .".split(' ');
    let ran = folder.start(command.args(arguments).env("FAULT", fault));
    assert!(ran.status == 1 && ran.said.contains(message), "{}", ran.said);
    let made = folder.names("").into_iter().filter(|name| name.ends_with(".spv"));
    assert_eq!(Vec::from_iter(made), outputs);
}

fn main() -> ExitCode {
    if let Ok(fault) = std::env::var("FAULT") {
        return nanoshade::cli::main(Extras::default().with(faulty(&fault)));
    }
    let trials: [(&str, fn()); 4] = [
        ("panic", || is_blamed_and_reproduced("panic", "out of ideas")),
        ("scope", || is_blamed_and_reproduced("scope", "not in scope")),
        ("batch", || {
            fails_in_a_batch("fragments", "internal error", &["a.vert.spv", "c.vert.spv"])
        }),
        ("invalid", || fails_in_a_batch("modes", "cannot have the mode", &[])),
    ];
    let trials = trials.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}
