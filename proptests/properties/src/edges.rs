//! Inputs that made-up data lacks: the edges of each type, and the numbers that a program itself names.

use nanopass::Program;
use nanoshade_generate::Random;
use nanoshade_ir::run::{BufferShape, Input, Inputs, Interface, Wire, invocation_count};
use nanoshade_ir::{Constant, Direction, Literal, Math, Op, Query, Scalar, Spec, Switch};
use std::collections::BTreeMap;

const FLOATS: [f32; 20] = [
    0.0,
    -0.0,
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    1.0,
    -1.0,
    0.5,
    -0.5,
    2.5,
    -1.5,
    3.0,
    0.1,
    f32::MAX,
    f32::MIN,
    f32::MIN_POSITIVE,
    1e-45,
    16_777_216.0,
    2_147_483_648.0,
    -1e10,
];
const INTEGERS: [i32; 16] = [
    0,
    1,
    -1,
    i32::MIN,
    i32::MAX,
    i32::MIN + 1,
    2,
    3,
    -2,
    -7,
    31,
    32,
    255,
    0x1_0000,
    0x100_0001,
    -0x100_0003,
];

/// No more words of one buffer are changed, and no more invocations' inputs.
const MOST_WORDS: usize = 2048;
const MOST_INVOCATIONS: usize = 8;

/// A word that holds smaller numbers, with its own bits and the byte where each of those starts.
type Packed = (Input, u32, Vec<(Scalar, u32)>);

/// The inputs of one program that can be given edge values.
pub struct Edges {
    inputs: Vec<(Input, Scalar)>,
    packed: Vec<Packed>,
    constants: Vec<Literal>,
    /// Those that something is compared with.
    thresholds: Vec<Literal>,
    specialized: Vec<(u32, Literal)>,
}

impl Edges {
    /// `program` has its bindings, and `inputs` says how large its buffers are.
    pub fn of(program: &dyn Program, inputs: &Inputs) -> Self {
        let (mut edges, header) = (
            Self {
                inputs: Vec::new(),
                packed: Vec::new(),
                constants: Vec::new(),
                thresholds: Vec::new(),
                specialized: Vec::new(),
            },
            program.shader_header(),
        );
        for shape in BufferShape::all(program) {
            let own = inputs.buffers.get(&shape.id).map_or(&[][..], Vec::as_slice);
            let numbers = shape.numbers(own.len().min(shape.size(8)).min(MOST_WORDS));
            for parts in numbers.chunk_by(|one, next| one.1 / 4 == next.1 / 4) {
                let (scalar, at) = (parts[0].0, parts[0].1 / 4);
                match parts.len() {
                    1 => edges.inputs.push((Input::Word(shape.id, at), scalar)),
                    _ => edges.packed.push((
                        Input::Word(shape.id, at),
                        own[at as usize],
                        parts.into(),
                    )),
                }
            }
        }
        let invocations = invocation_count(header).unwrap_or(0).min(MOST_INVOCATIONS) as u32;
        for (direction, vertex, carrier) in Interface::of(program).wires {
            if direction == Direction::In && !matches!(carrier.wire, Wire::BuiltIn(..)) {
                edges.inputs.extend((0..invocations).map(|invocation| {
                    (Input::Wire { invocation, vertex, wire: carrier.wire }, carrier.scalar)
                }));
            }
        }
        program.walk_all(&mut |inst| {
            let labels = program
                .op(inst)
                .to::<Switch>()
                .into_iter()
                .flat_map(|switch| &switch.cases)
                .flat_map(|case| &case.labels);
            let comparison = program.op(inst).to::<Math>().filter(|math| {
                matches!(math.op, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge)
            });
            let compared = comparison
                .into_iter()
                .flat_map(|math| &math.operands)
                .filter_map(|&operand| program.literal(operand));
            edges.thresholds.extend(labels.copied().chain(compared));
            edges
                .constants
                .extend(program.op(inst).to::<Constant>().map(|constant| constant.literal));
        });
        edges.constants.sort_by_key(|literal| (literal.scalar(), literal.cell()));
        edges.constants.dedup();
        edges.specialized.extend(header.constants.iter().filter_map(|spec| {
            if let Spec::Constant(id, _, default) = *spec { Some((id, default)) } else { None }
        }));
        edges
    }

    /// Some inputs, with values. A few values go round, so that operands are often equal. Integers are often
    /// left alone, since an index out of range makes a run meaningless.
    pub fn choose(&self, seed: u64) -> BTreeMap<Input, u64> {
        let (mut random, mut given) = (Random(seed), BTreeMap::new());
        let (of_floats, of_integers) =
            random.pick(&[(100, 0), (50, 0), (0, 100), (15, 15), (60, 60), (100, 100)]);
        let mut values: BTreeMap<_, _> = [Scalar::F32, Scalar::F64, Scalar::I32]
            .map(|scalar| (scalar, [(); 8].map(|()| self.value(scalar, &mut random))))
            .into();
        let mut draw = |scalar: Scalar| {
            random.chance(if scalar.is_float() { of_floats } else { of_integers }).then(|| {
                let like =
                    if scalar.bits() == 32 && !scalar.is_float() { Scalar::I32 } else { scalar };
                let few = values
                    .entry(like)
                    .or_insert_with(|| [(); 8].map(|()| self.sized_value(like, &mut random)));
                random.pick(few)
            })
        };
        for (input, own, parts) in &self.packed {
            let word = parts.iter().fold(u64::from(*own), |word, &(scalar, byte)| {
                let (shift, ones) = (byte % 4 * 8, (1 << scalar.bits()) - 1);
                draw(scalar).map_or(word, |bits| word & !(ones << shift) | bits << shift)
            });
            given.extend((word != u64::from(*own)).then_some((*input, word)));
        }
        for &(input, scalar) in &self.inputs {
            if let Some(bits) = draw(scalar) {
                match input {
                    Input::Word(id, at) => {
                        given.extend((at..).map(|at| Input::Word(id, at)).zip(
                            Literal::from_cell(scalar, bits).words().into_iter().map(u64::from),
                        ))
                    }
                    _ => given.extend([(input, bits)]),
                }
            }
        }
        for &(id, default) in &self.specialized {
            // An integer may be a length, so it stays small.
            let bits = match default.scalar() {
                Scalar::Bool => default.cell() ^ 1,
                scalar if scalar.is_float() => self.value(scalar, &mut random),
                _ => random
                    .pick(&[
                        default.bits().wrapping_add(1),
                        default.bits().wrapping_sub(1),
                        default.bits().wrapping_mul(2),
                        1,
                    ])
                    .into(),
            };
            given.extend(random.chance(70).then_some((Input::Constant(id), bits)));
        }
        given
    }

    /// A value of a scalar whose ends are not those of a word.
    fn sized_value(&self, scalar: Scalar, random: &mut Random) -> u64 {
        if random.chance(60) {
            return self.value(scalar, random);
        }
        let (sign, middle) = (1u64 << (scalar.bits() - 1), 1 << (scalar.bits() / 2));
        match Literal::from(f32::INFINITY).convert(scalar).map(Literal::cell) {
            Some(infinity) => random.pick(&[1, infinity - 1]) | random.pick(&[0, sign]),
            None => random.pick(&[sign, sign - 1, sign + 1, sign | (sign - 1), middle, middle - 1]),
        }
    }

    fn value(&self, scalar: Scalar, random: &mut Random) -> u64 {
        let [threshold, constant] = [&self.thresholds, &self.constants].map(|all| {
            random.among(
                all.iter().filter(|literal| literal.scalar().is_float() == scalar.is_float()),
            )
        });
        let own = threshold.filter(|_| random.chance(70)).or(constant);
        let edge = if scalar.is_float() {
            Literal::from(random.pick(&FLOATS))
        } else {
            Literal::from(random.pick(&INTEGERS))
        };
        let any =
            Literal::from_cell(scalar, u64::from(random.word()) << 32 | u64::from(random.word()));
        let (literal, step) = match own {
            Some(&own) if random.chance(35) => (own, random.pick(&[0, 0, 1, -1])),
            _ if random.chance(10) => (any, 0),
            _ => (edge, random.pick(&[0, 0, 0, 0, 0, 1, -1])),
        };
        Literal::from_cell(
            scalar,
            literal.convert(scalar).map_or(0, Literal::cell).wrapping_add_signed(step),
        )
        .cell()
    }
}
