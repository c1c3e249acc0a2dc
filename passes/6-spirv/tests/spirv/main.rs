//! IR text goes through the back end, `spirv-val`, and where it can run, a Vulkan driver.

mod control;
mod handles;
mod images;
mod limits;
mod math;
mod memory;
mod random_flow;
mod stages;

use nanopass::{Ir, Module, Pipeline, Span};
use nanoshade_ir::irs::*;
use nanoshade_ir::run::{Inputs, run};
use nanoshade_ir::{Binding, BufferKind};
use nanoshade_optimize::{resolve_handles, settle_texel_offsets};
use nanoshade_spirv::Options;
use nanoshade_vulkan::{BufferBinding, Device};
use spirv::{Capability, Decoration, Op};
use std::sync::LazyLock;

/// The one buffer of a shader that runs.
const DATA: &str = "$data = buffer storage((set=0, binding=0)), sequence(u32, runtime, stride=4)";

/// An IR that is three steps away from the back end.
trait Emittable: Ir {
    fn emit(module: Module<Self>, options: &Options) -> nanopass::Result<Vec<u32>>;
}

macro_rules! emittable {
    ($($from:ty => $native:ty => $settled:ty => $to:ty;)*) => {$(
        impl Emittable for $from {
            fn emit(module: Module<Self>, options: &Options) -> nanopass::Result<Vec<u32>> {
                let passes = nanopass::pass!(nanoshade_lower::ExpandMaskedDifferences: $from => $native)
                    .then(settle_texel_offsets::<_, $settled>(Pipeline::default));
                nanoshade_spirv::emit(&passes.then(resolve_handles::<_, $to>()).run(module)?, options)
            }
        }
    )*};
}

emittable! {
    Ssa => NativeSsa => SettledSsa => SpirvSsa;
    VulkanOffsets => NativeOffsets => SettledOffsets => SpirvOffsets;
}

fn emit<I: Emittable>(module: &Module<I>, options: &Options) -> nanopass::Result<Vec<u32>> {
    I::emit(module.clone(), options)
}

/// A valid module, with the text that it came from.
struct Emitted {
    text: String,
    program: Box<dyn nanopass::Program>,
    words: Vec<u32>,
}

fn text(ir: &str, header: &str, globals: &str, body: &str) -> String {
    format!("nanoshade-ir 1 {ir} ({header})\n{globals}\nfunction @main() entry {{\n{body}\n}}")
}

/// The line of `text` that a span is in.
fn line(text: &str, span: Span) -> &str {
    let at = (span.0 as usize).saturating_sub(1);
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    text[start..].lines().next().unwrap_or_default().trim()
}

fn parse<I: Emittable>(text: &str) -> Module<I> {
    nanopass::text::parse(text, Span(1))
        .unwrap_or_else(|error| panic!("{error}\nat: {:.200}", line(text, error.span)))
}

fn emitted_as<I: Emittable>(header: &str, globals: &str, body: &str) -> Emitted {
    let text = text(I::NAME, header, globals, body);
    let module = parse::<I>(&text);
    let words =
        emit(&module, &Options::default()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    for environment in ["vulkan1.0", "vulkan1.3"] {
        nanoshade_vulkan::validate_for(&words, environment)
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
    }
    Emitted { text, program: Box::new(module), words }
}

fn emitted(header: &str, globals: &str, body: &str) -> Emitted {
    emitted_as::<Ssa>(header, globals, body)
}

/// Checks that the back end gives an error that says `message`, on a line that has `culprit`.
fn refused(header: &str, globals: &str, body: &str, message: &str, culprit: &str) {
    let text = text("Ssa", header, globals, body);
    let Err(error) = emit(&parse::<Ssa>(&text), &Options::default()) else {
        panic!("accepted:\n{text}")
    };
    assert!(error.message.contains(message), "{error}");
    assert!(line(&text, error.span).contains(culprit), "{}", line(&text, error.span));
}

impl Emitted {
    /// The operands of each `op`.
    fn all(&self, op: Op) -> Vec<&[u32]> {
        let (mut rest, mut found) = (&self.words[5..], Vec::new());
        while let Some(first) = rest.first() {
            let (instruction, after) = rest.split_at((first >> 16) as usize);
            found.extend((first & 0xffff == op as u32).then_some(&instruction[1..]));
            rest = after;
        }
        found
    }

    fn count(&self, op: Op) -> usize {
        self.all(op).len()
    }

    /// The operands of each use of a decoration, on ids and then on members.
    fn decorations(&self, decoration: Decoration) -> Vec<&[u32]> {
        let whole = self.all(Op::Decorate).into_iter().map(|operands| &operands[1..]);
        let all =
            whole.chain(self.all(Op::MemberDecorate).into_iter().map(|operands| &operands[2..]));
        all.filter_map(|operands| operands.strip_prefix(&[decoration as u32])).collect()
    }

    /// Checks the capabilities that follow `Shader`.
    #[track_caller]
    fn needs(&self, wanted: &[Capability]) {
        let found = self.all(Op::Capability).into_iter().skip(1);
        let mut found: Vec<_> =
            found.filter_map(|operands| Capability::from_u32(operands[0])).collect();
        let mut wanted = wanted.to_vec();
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted, "{}", self.text);
    }

    /// What the driver and the interpreter leave in the storage buffer at set 0, binding 0.
    fn run(&self, words: &[u32]) -> (Vec<u32>, Vec<Option<u32>>) {
        static DEVICE: LazyLock<Result<Device, nanoshade_vulkan::Error>> =
            LazyLock::new(Device::new);
        let device = DEVICE.as_ref().unwrap_or_else(|error| panic!("{error}"));
        let id = (BufferKind::Storage(Binding::default()), 0);
        let inputs = Inputs { buffers: [(id, words.to_vec())].into(), ..Inputs::default() };
        let mut outcome =
            run(&*self.program, &inputs).unwrap_or_else(|fault| panic!("{fault}\n{}", self.text));
        let kind = nanoshade_vulkan::BufferKind::Storage;
        let mut buffers = [BufferBinding { set: 0, binding: 0, kind, words: words.to_vec() }];
        device.dispatch(&self.words, &mut buffers, &[]).unwrap();
        let [BufferBinding { words, .. }] = buffers;
        (words, outcome.buffers.remove(&id).unwrap())
    }

    /// Checks that the driver and the interpreter agree, and gives the result.
    fn agreed(&self, words: &[u32]) -> Vec<u32> {
        let (driver, interpreter) = self.run(words);
        assert_eq!(
            driver.iter().copied().map(Some).collect::<Vec<_>>(),
            interpreter,
            "{}",
            self.text
        );
        driver
    }
}

/// Eight invocations that each compute `%result` from `%x`, their own word of the buffer.
/// `%0` to `%9` are those numbers.
fn kernel<I: Emittable>(body: &str) -> Emitted {
    let globals = format!("{DATA}\n$id = varying in, u32, (built_in(local_invocation_index))");
    let numbers: String = (0..10).map(|n| format!("%{n} = constant {n}u\n")).collect();
    let place = if I::NAME == "Ssa" { "element_of" } else { "offset" };
    let body = format!(
        "{numbers}%id = load $id\n&mine = {place} $data, %id\n%x = load &mine\n{body}\nstore &mine, %result"
    );
    emitted_as::<I>("compute, modes=[local_size(8, 1, 1)]", &globals, &body)
}

const COUNTING: [u32; 8] = [0, 1, 2, 3, 4, 5, 6, 7];
