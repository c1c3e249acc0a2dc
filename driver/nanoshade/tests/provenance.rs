//! The record of what each instruction became, as a watcher sees it.

use nanoshade::nanopass::text::{Line, Listing};
use nanoshade::nanopass::{IdMut, Span};
use nanoshade::prelude::*;
use nanoshade::{Compiled, MemoryIncludes, Options, Shader};
use std::sync::mpsc::channel;

const JUMPS: &str = "#version 450
layout(binding = 0) buffer Data { int n, sum; };
void main() {
    if (n == 1) {
        if (sum == 2)
            return;
        n++;
    }
    for (int i = 0; i < n; i++) {
        switch (i) {
        case 3:
            if (sum == 4) break;
            continue;
        }
        sum -= i;
    }
}";

fn open(text: &str, options: &Options) -> Shader {
    Shader::new("a.comp", text, options, &mut MemoryIncludes::default()).unwrap()
}

/// Compiles a shader, and gives the lines that `pass` wrote anew, each after the number of its source line.
fn written_by(pass: &str, text: &str, options: &Options) -> (Vec<(u32, String)>, Compiled) {
    let ((sender, receiver), shader) = (channel(), open(text, options));
    let mut listing = Listing::default().next(shader.program());
    let watched = shader.watched(move |done| {
        listing = done.program.map(|program| listing.next(program)).unwrap_or_default();
        sender.send((done.name, listing.lines.clone())).unwrap();
    });
    let compiled = watched.compile().unwrap();
    let (_, lines) = receiver.try_iter().find(|(name, _)| *name == pass).unwrap();
    let placed = |line: Line| (line_of(&compiled, line.span), line.text.trim().into());
    (lines.into_iter().filter(|line| line.is_new).map(placed).collect(), compiled)
}

fn line_of(compiled: &Compiled, span: Span) -> u32 {
    compiled.warnings.sources().line(span).map_or(0, |(_, line)| line)
}

fn lowered() -> Options {
    let mut options = Options::default();
    options.pipeline = Some(nanoshade::Pipeline::Lowered);
    options
}

#[test]
fn a_store_to_a_flag_is_credited_to_its_jump() {
    for (pass, flag, jump) in
        [("lower_returns", "$return_flag", 6), ("lower_switches", "$continue_flag", 13)]
    {
        let (lines, _) = written_by(pass, JUMPS, &lowered());
        let mut stores =
            lines.iter().filter(|(_, text)| text.starts_with(&format!("store {flag}")));
        assert_eq!(stores.next_back().map(|store| store.0), Some(jump), "{lines:?}");
    }
}

#[test]
fn a_variable_keeps_its_label_when_another_of_its_name_goes() {
    let text = "#version 450
        layout(binding = 0) buffer Data { int n; };
        void main() {
            { int t = n; n = t; }
            { int t[2]; t[n] = 1; n = t[n]; }
        }";
    let (lines, _) = written_by("build_ssa", text, &Options::default());
    assert!(lines.iter().all(|(_, text)| !text.contains("element_of")), "{lines:?}");
    assert!(lines.iter().any(|(_, text)| text.starts_with("$t#2 = ")), "{lines:?}");
}

/// Swaps the operands of each subtraction where it stands.
struct Swap;

impl Edit<Inlined> for Swap {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Inlined>) {
        if let Some(Math { op: Op::Sub, mut operands }) = e.op(inst).to().cloned() {
            e.change_operands(inst, &mut |id| {
                if let IdMut::Value(value) = id {
                    *value = operands.pop().unwrap();
                }
            });
        }
        e.keep(self, inst);
    }
}

#[test]
fn an_edit_in_place_is_one_new_line() {
    let mut options = Options::default();
    options.extras = Extras::default()
        .with(Step::<Inlined, Inlined>::new("swap", |module| Editor::run(module, &mut Swap)));
    let (lines, _) = written_by("swap", JUMPS, &options);
    assert!(matches!(&lines[..], [(15, text)] if text.contains("= sub [")), "{lines:?}");
}

#[test]
fn watching_leaves_the_code_as_it_is_and_says_where_each_instruction_is_from() {
    const SUBTRACT: u32 = 130;
    for debug in [false, true] {
        let mut options = lowered();
        options.debug = debug;
        let (_, watched) = written_by("lower_jumps", JUMPS, &options);
        let plain = open(JUMPS, &options);
        assert!(plain.program().provenance().is_none());
        assert_eq!(watched.spirv, plain.compile().unwrap().spirv);
        let words = &watched.spirv;
        let starts = std::iter::successors(Some(5), |at| {
            Some(at + (words[*at] >> 16) as usize).filter(|&at| at < words.len())
        });
        let opcodes = Vec::from_iter(starts.map(|at| words[at] & 0xffff));
        assert_eq!(opcodes.len(), watched.spans().len());
        let subtraction = opcodes.iter().position(|&opcode| opcode == SUBTRACT).unwrap();
        assert_eq!(line_of(&watched, watched.spans()[subtraction]), 15);
    }
}
