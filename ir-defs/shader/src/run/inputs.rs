//! What a shader runs on, and ways to make it.

use super::noise::noise;
use super::{BufferId, Case, DEVICE_MEMORY, Input};
use crate::internal::*;
use std::collections::BTreeMap;

/// What a shader runs on.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// The words of each buffer that the shader declares.
    pub buffers: BTreeMap<BufferId, Vec<u32>>,
    /// Makes up stage inputs and the contents of images. Without it, stage inputs are zero and
    /// using an image is an error.
    pub seed: Option<u64>,
    /// How many steps all invocations may take together.
    pub steps: u64,
    /// Lets a race go by, with the result of running the invocations in order.
    pub allow_races: bool,
    /// Numbers that are not made up. [`give`](Self::give) puts those of buffers in `buffers` too.
    pub given: BTreeMap<Input, u64>,
}

impl Default for Inputs {
    fn default() -> Self {
        Self {
            buffers: BTreeMap::new(),
            seed: None,
            steps: STEP_LIMIT,
            allow_races: false,
            given: BTreeMap::new(),
        }
    }
}

/// One buffer that a shader declares.
pub struct BufferShape<'a> {
    /// Where it is bound.
    pub id: BufferId,
    /// The name of its variable, or of the first of those that are loose in it.
    pub name: Name,
    /// What it holds, each part after its first word.
    parts: Vec<(usize, TypeId)>,
    program: &'a dyn Program,
}

impl<'a> BufferShape<'a> {
    /// All the buffers of a shader, in the order of their bindings.
    pub fn all(program: &'a dyn Program) -> Vec<Self> {
        let (mut shapes, mut loose) = (Vec::new(), BTreeMap::new());
        for &var in program.globals() {
            let shape = |id, parts| Self { id, name: program.name(var).clone(), parts, program };
            let uniform = program
                .variable_as::<Uniform>(var)
                .map(|of| (BufferKind::Uniform(of.binding), of.offset));
            let counter = program
                .variable_as::<Counter>(var)
                .map(|of| (BufferKind::Storage(of.binding), of.offset));
            if let Some((kind, offset)) = uniform.or(counter) {
                let shape = loose.entry(kind).or_insert_with(|| shape((kind, 0), Vec::new()));
                shape.parts.push((offset as usize / 4, program.type_at(var)));
            } else if let Some(buffer) = program.variable_as::<Buffer>(var) {
                let contents = buffer.contents(program);
                let count =
                    if contents == buffer.ty { 1 } else { program.words(buffer.ty).min(1024) };
                shapes.extend(
                    (0..count as u32).map(|index| shape((buffer.kind, index), vec![(0, contents)])),
                );
            }
        }
        shapes.extend(loose.into_values());
        let pointee = |inst| program.op(inst).to::<Pointee>();
        if program.may_have::<Pointee>()
            && let Some(first) = program.find(|inst| pointee(inst).is_some()).and_then(pointee)
        {
            shapes.push(Self {
                id: DEVICE_MEMORY,
                name: "device memory".into(),
                parts: vec![(0, first.ty)],
                program,
            });
        }
        shapes.sort_by_key(|shape| shape.id);
        shapes
    }

    /// The runtime array at its end: the first byte, the element and the bytes to the next.
    pub fn tail(&self) -> Option<(usize, TypeId, usize)> {
        let &(_, contents) = self.parts.last()?;
        let last =
            self.program.type_as::<Record>(contents).and_then(|record| record.members.last());
        let (ty, start) = last.map_or((contents, 0), |member| (member.ty, member.offset));
        let sequence = self
            .program
            .type_as::<Sequence>(ty)
            .filter(|sequence| sequence.length == Length::Runtime)?;
        Some((start as usize, sequence.element, sequence.pitch(self.program) as usize))
    }

    /// Its words, in whole `vec4`s, if its runtime array has `elements`.
    pub fn size(&self, elements: usize) -> usize {
        let ends = self.parts.iter().map(|&(start, ty)| start + self.program.words(ty) as usize);
        let words = self.tail().map_or(ends.max().unwrap_or(0), |(start, _, step)| {
            (start + elements * step).div_ceil(4)
        });
        let words =
            if self.id == DEVICE_MEMORY { Pointee::MEMORY_BYTES as usize / 4 } else { words };
        words.next_multiple_of(4).min(Memory::LIMIT as usize / 64)
    }

    /// The numbers that fill its first `words`, each before its first byte. Padding counts as `U32`, or as `U8`
    /// where it is less than a word.
    pub fn numbers(&self, words: usize) -> Vec<(Scalar, u32)> {
        let mut starts = vec![None; 4 * words];
        let mut mark = |components: &[(Scalar, u32)], start: usize| {
            for &(scalar, byte) in components {
                starts.get_mut(start + byte as usize).into_iter().for_each(|at| *at = Some(scalar));
            }
        };
        for &(start, ty) in
            self.parts.iter().filter(|part| self.program.words(part.1) <= words as u64)
        {
            mark(&self.program.components(ty), 4 * start);
        }
        if let Some((start, element, step)) = self.tail().filter(|&(.., step)| step <= 4 * words) {
            let components = self.program.components(element);
            (start..4 * words).step_by(step.max(1)).for_each(|start| mark(&components, start));
        }
        let (mut numbers, mut byte) = (Vec::with_capacity(words), 0);
        while byte < starts.len() {
            let fits = |scalar: &Scalar| {
                let size = scalar.bytes() as usize;
                byte.is_multiple_of(size.min(4)) && byte + size <= starts.len()
            };
            let scalar = starts[byte].filter(fits).unwrap_or_else(|| {
                let is_word = fits(&Scalar::U32) && starts[byte + 1..byte + 4] == [None; 3];
                if is_word { Scalar::U32 } else { Scalar::U8 }
            });
            numbers.push((scalar, byte as u32));
            byte += scalar.bytes() as usize;
        }
        numbers
    }

    /// What each of its first `words` holds. Both words of a double count as `F64`, and a word with several kinds
    /// of small number as bytes.
    pub fn scalars(&self, words: usize) -> Vec<Scalar> {
        let mut scalars = Vec::with_capacity(words);
        for (scalar, byte) in self.numbers(words) {
            match scalars.get_mut(byte as usize / 4) {
                Some(first) if *first != scalar => *first = Scalar::U8,
                Some(_) => {}
                None => scalars.extend((0..scalar.words()).map(|_| scalar)),
            }
        }
        scalars
    }
}

impl Inputs {
    /// The least size of a case's buffers, in words.
    pub const CASE_WORDS: usize = 1024;

    /// A case's words in the first storage buffer and the first uniform buffer, and its fill elsewhere.
    pub fn of_case(program: &dyn Program, case: &Case) -> Self {
        let (mut storage, mut uniform) = (&case.buffer[..], &case.uniform[..]);
        let mut buffers =
            case.fill.map(|seed| Self::generated(program, seed).buffers).unwrap_or_default();
        for shape in BufferShape::all(program) {
            let stated = std::mem::take(if matches!(shape.id.0, BufferKind::Storage(_)) {
                &mut storage
            } else {
                &mut uniform
            });
            let words = buffers
                .entry(shape.id)
                .or_insert_with(|| vec![0; shape.size(0).max(Self::CASE_WORDS)]);
            words.splice(..stated.len().min(words.len()), stated.iter().copied());
        }
        Self { buffers, seed: case.seed, ..Self::default() }.give(&case.given)
    }

    /// With some numbers chosen. A buffer grows to hold a word, up to the interpreter's limit.
    #[must_use]
    pub fn give(mut self, given: &BTreeMap<Input, u64>) -> Self {
        const MOST_WORDS: u64 = Memory::LIMIT / 64;
        for (&input, &bits) in given {
            match input {
                Input::Words(id) => {
                    self.buffers.entry(id).or_default().resize(bits.min(MOST_WORDS) as usize, 0)
                }
                Input::Word(id, at) if u64::from(at) < MOST_WORDS => {
                    let words = self.buffers.entry(id).or_default();
                    words.resize(words.len().max(at as usize + 1), 0);
                    words[at as usize] = bits as u32;
                }
                _ => {}
            }
        }
        self.given.extend(given);
        self
    }

    /// The program with the given specialisation constants as its defaults, if there are any. They reach
    /// types and sizes too, so it goes by way of its text.
    pub fn specialize(&self, program: &dyn Program) -> Result<Option<Box<dyn Program>>, Trap> {
        let mut text = None;
        for spec in &program.shader_header().constants {
            if let Spec::Constant(id, name, default) = spec
                && let Some(&bits) = self.given.get(&Input::Constant(*id))
            {
                let chosen =
                    Spec::Constant(*id, name.clone(), Literal::from_cell(default.scalar(), bits));
                let [old, new] = [spec, &chosen].map(|spec| text::print_field(program, spec));
                text = Some(text.unwrap_or_else(|| text::print(program)).replace(&old, &new));
            }
        }
        let parsed = text
            .map(|text: String| program.ir().unrestricted().parse(&text, Span::NONE))
            .transpose();
        parsed.map_err(|error| {
            Trap::Undefined(format!("a specialisation constant does not fit: {}", error.message))
        })
    }

    /// Small numbers of the right types everywhere, made from `seed`.
    pub fn generated(program: &dyn Program, seed: u64) -> Self {
        let size = program.shader_header().local_size();
        let elements = 64
            + size
                .iter()
                .fold(4usize, |product, &size| product.saturating_mul(size as usize))
                .min(1 << 14);
        let buffer = |shape: BufferShape| {
            let mut words = vec![0; shape.size(elements)];
            for (scalar, byte) in shape.numbers(words.len()) {
                let (first, shift) = (byte as usize / 4, byte % 4 * 8);
                for (word, at) in
                    words[first..].iter_mut().zip(first..).take(scalar.words() as usize)
                {
                    *word |= noise(seed ^ u64::from(shift) << 32, scalar, (shape.id, at)) << shift;
                }
            }
            (shape.id, words)
        };
        Self {
            buffers: BufferShape::all(program).into_iter().map(buffer).collect(),
            seed: Some(seed),
            ..Self::default()
        }
    }
}
