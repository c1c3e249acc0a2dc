//! Every shape of control flow up to a size, with every sequence of branch outcomes up to a length.

use crate::{Examiner, Failure, Sample, Verdict};
use nanoshade_front::Language;
use nanoshade_ir::Stage;
use nanoshade_ir::run::{Inputs, run};

/// What may be jumped to, and the text that starts each block and follows each compound statement.
#[derive(Clone, Copy, Default)]
struct Context {
    can_break: bool,
    can_continue: bool,
    filler: &'static str,
}

/// Each statement that holds blocks, with `@` for each, and what they may jump to.
const COMPOUND: [(&str, bool, bool); 5] = [
    ("if (NEXT) { @} else { @}", false, false),
    ("for (; NEXT; MARK) { @}", true, true),
    ("for (;; MARK) { @}", true, true),
    ("do { @} while (NEXT);", true, true),
    ("switch (NEXT ? 1 : NEXT ? 2 : 3) { case 1: { @} case 2: { @} }", true, false),
];

/// Calls `each` with every block of exactly `size` statements, at any depth, after `prefix`.
fn blocks(prefix: &str, size: usize, context: Context, each: &mut dyn FnMut(&str)) {
    if size == 0 {
        return each(prefix);
    }
    let filler = context.filler;
    if filler.is_empty() {
        blocks(&format!("{prefix}MARK; "), size - 1, context, each);
    }
    let jumps = [
        ("return trace; ", true),
        ("break; ", context.can_break),
        ("continue; ", context.can_continue),
    ];
    jumps
        .iter()
        .filter(|(_, allowed)| *allowed && size == 1)
        .for_each(|(jump, _)| each(&format!("{prefix}{jump}")));
    for (template, breaks, continues) in COMPOUND {
        let inner = Context {
            can_break: context.can_break || breaks,
            can_continue: context.can_continue || continues,
            filler,
        };
        for inside in 0..size {
            fill(prefix, template, inside, inner, &mut |text| {
                blocks(&format!("{text} {filler}"), size - 1 - inside, context, each)
            });
        }
    }
}

/// Shares `size` statements among the blocks of `template`, in every way.
fn fill(prefix: &str, template: &str, size: usize, context: Context, each: &mut dyn FnMut(&str)) {
    match template.split_once('@') {
        None if size == 0 => each(&format!("{prefix}{template}")),
        None => {}
        Some((head, rest)) => {
            for here in if rest.contains('@') { 0 } else { size }..=size {
                blocks(&format!("{prefix}{head}{}", context.filler), here, context, &mut |text| {
                    fill(text, rest, size - here, context, each)
                });
            }
        }
    }
}

/// Every function body of up to `size` statements: marks, jumps, `if`s, three loops and a switch.
pub fn all(size: usize) -> Vec<String> {
    bodies(size, Context::default())
}

/// Those that jump, with a mark wherever one fits, which does not count towards `size`. Each jump
/// then has something to skip and something to keep, as it has in [`all`] only at larger sizes.
pub fn marked(size: usize) -> Vec<String> {
    let mut bodies = bodies(size, Context { filler: "MARK; ", ..Context::default() });
    bodies.retain(|body| ["return", "break", "continue"].iter().any(|jump| body.contains(jump)));
    bodies
}

fn bodies(size: usize, context: Context) -> Vec<String> {
    let mut bodies = Vec::new();
    (0..=size).for_each(|size| blocks("", size, context, &mut |body| bodies.push(body.to_owned())));
    bodies
}

/// A shader in which each branch takes the next bit of `buf[0]`, and each mark leaves a trace.
///
/// A mark also sets `last`, which starts undefined, and `own`, which only lives in the function.
pub fn shader(body: &str) -> Sample {
    let mut pieces = body.split("MARK");
    let first = pieces.next().unwrap_or_default().to_owned();
    let body = (1..).zip(pieces).fold(first, |text, (mark, rest)| {
        format!("{text}trace = trace * 7u + own, own = last = {mark}u{rest}")
    });
    let text = format!(
        "#version 450
layout(std430, binding = 0) buffer Words {{ uint buf[]; }};
#define NEXT ((buf[0] >> min(used++, 31u) & 1u) != 0u)
uint used = 0u, last;
uint shape() {{
  uint trace = 1u, own = 9u;
  {body}
  return trace * 7u + own;
}}
void main() {{ buf[2] = shape(); buf[1] = used; buf[3] = last; }}
"
    );
    Sample::new(Language::Glsl, Stage::Compute, text)
}

/// Examines one of [`all`] or [`marked`] with every sequence of `length` outcomes, after which each branch is
/// false. It gives how many sequences take different paths and end.
pub fn check(
    examiner: &mut Examiner,
    body: &str,
    length: u32,
) -> Result<usize, Box<(Failure, Sample)>> {
    let sample = shader(body);
    let module = sample.translate().map_err(|failure| Box::new((failure, sample.clone())))?;
    let (mut inputs, mut paths) = (Vec::new(), vec![(0, 0)]);
    while let Some((outcomes, fixed)) = paths.pop() {
        let mut these = Inputs {
            steps: 1000 + 500 * u64::from(length),
            ..Inputs::of_case(&module, &sample.case)
        };
        these.buffers.values_mut().for_each(|words| *words = vec![outcomes, 0, 0, 0]);
        let used =
            run(&module, &these).ok().and_then(|outcome| outcome.buffers.values().next()?[1]);
        // Any outcome that the run used, past those that are fixed, could have been true.
        paths.extend(
            (fixed..used.unwrap_or(length).min(length)).map(|bit| (outcomes | 1 << bit, bit + 1)),
        );
        inputs.extend(used.map(|_| these));
    }
    match examiner.examine(&module, &inputs) {
        Verdict::Broken(failure) => Err(Box::new((failure, sample))),
        Verdict::Equivalent | Verdict::Meaningless(_) => Ok(inputs.len()),
    }
}
