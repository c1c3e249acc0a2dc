//! Every operation and conversion, on the driver and the interpreter.

use crate::*;
use nanopass::Keyword;
use nanoshade_ir::{Numeric, Op as Operation, Operand, Scalar};

const INVOCATIONS: usize = 8;
/// Four operands and a result, of four words each.
const ROW: usize = 20;

/// One instruction to try, with the types of its operands and result.
struct Trial {
    mnemonic: String,
    operands: Vec<Numeric>,
    result: Numeric,
    op: Option<Operation>,
}

impl Trial {
    /// A lane of an operand, within the operation's domain.
    fn input(&self, operand: usize, pick: usize) -> u32 {
        use Operation::*;
        let float = [0.75f32, -1.5, 2.5, -0.375, 3.5, 1.25, -2.75, 0.5][pick % 8];
        let integer = [7, -13, 0x7fff_ffff, 1, -1, 0x1234_5678, -0x7654_3210, 40i32][pick % 8];
        if self.operands[operand].scalar != Scalar::F32 {
            return match (self.op, operand, self.operands[operand].scalar) {
                (.., Scalar::Bool) => u32::from(!pick.is_multiple_of(3)),
                (Some(Shl | Shr | Ldexp), 1, _) => integer as u32 % 32,
                (Some(BitfieldExtract), 1.., _) | (Some(BitfieldInsert), 2.., _) => {
                    integer as u32 % 16
                }
                (Some(UnpackHalf2x16), ..) => integer as u32 & 0xbfff_bfff | 0x2000_2000,
                (Some(FindLsb | FindMsb | Sign) | None, ..) if pick % 8 == 3 => 0,
                _ => integer as u32,
            };
        }
        f32::to_bits(match (self.op, operand) {
            (Some(IsNan | IsInf | Eq | Ne | Lt | Le | Gt | Ge | Saturate), _) if pick % 8 == 2 => {
                f32::NAN
            }
            (Some(IsNan | IsInf), _) if pick % 8 == 3 => f32::NEG_INFINITY,
            (Some(Sqrt | InverseSqrt | Log | Log2 | Pow), 0) => float.abs(),
            (Some(Asin | Acos | Atanh), _) => float / 4.0,
            (Some(Acosh), _) => float.abs() + 1.0,
            (Some(SmoothStep), 0) => -float.abs(),
            (Some(SmoothStep), 1) => float.abs(),
            (Some(PackUnorm2x16 | PackSnorm2x16 | PackUnorm4x8 | PackSnorm4x8), _) => float / 3.1,
            (None, _) if self.result.scalar == Scalar::U32 => float.abs(),
            _ => float,
        })
    }

    fn row(&self, invocation: usize) -> [u32; ROW] {
        let mut row = [0; ROW];
        for (operand, ty) in self.operands.iter().enumerate() {
            for lane in 0..ty.lanes.into() {
                let pick = invocation + lane * 3 + operand * (invocation / 2);
                row[operand * 4 + lane] = self.input(operand, pick);
            }
        }
        // A clamp's bounds must be in order.
        for lane in (0..4).filter(|_| self.op == Some(Operation::Clamp)) {
            let (low, high) = (row[4 + lane], row[8 + lane]);
            let literal = |bits| nanoshade_ir::Literal::new(self.result.scalar, bits);
            if Operation::Gt.fold(&[literal(low), literal(high)]) == Some(true.into()) {
                row.swap(4 + lane, 8 + lane);
            }
        }
        row
    }

    /// Code that reads row `%id` of table `n`, and writes its result.
    fn code(&self, n: usize) -> String {
        let mut code = format!(
            "%t{n} = constant {n}u\n&t{n} = element_of $data, %t{n}\n&r{n} = element_of &t{n}, %id\n"
        );
        let mut operands = Vec::new();
        for (k, ty) in self.operands.iter().enumerate() {
            let narrow = match ty.lanes {
                1 => format!("extract %w{n}.{k}, 0"),
                lanes => format!("swizzle %w{n}.{k}, {:?}", (0..lanes).collect::<Vec<_>>()),
            };
            let cast = if ty.scalar == Scalar::Bool { "convert" } else { "bitcast" };
            code += &format!(
                "&w{n}.{k} = element_of &r{n}, %{k}\n%w{n}.{k} = load &w{n}.{k}\n%n{n}.{k} = {narrow}
                %o{n}.{k} = {cast} {}, %n{n}.{k}\n",
                ty.scalar.keyword()
            );
            operands.push(format!("%o{n}.{k}"));
        }
        let operands = if self.op.is_some() {
            format!("[{}]", operands.join(", "))
        } else {
            operands.join(", ")
        };
        let cast = if self.result.scalar == Scalar::Bool { "convert" } else { "bitcast" };
        let lanes: Vec<_> = (0..self.result.lanes).collect();
        code + &format!(
            "%r{n} = {} {operands}\n%b{n} = {cast} u32, %r{n}\n%v{n} = insert %zero, {lanes:?}, %b{n}
            &o{n} = element_of &r{n}, %4\nstore &o{n}, %v{n}\n",
            self.mnemonic
        )
    }

    fn accepts(&self, found: u32, wanted: u32) -> bool {
        let (a, b) = (f32::from_bits(found), f32::from_bits(wanted));
        found == wanted
            || (self.result.scalar == Scalar::F32 && (a - b).abs() <= 1e-3 * b.abs().max(1.0))
    }
}

fn check(trials: &[Trial]) {
    let globals = format!(
        "$data = buffer storage((set=0, binding=0)), sequence(sequence(sequence(u32x4, 5, stride=16), {INVOCATIONS}, stride=80), runtime, stride={})
        $id = varying in, u32, (built_in(local_invocation_index))",
        INVOCATIONS * ROW * 4
    );
    let mut body: String = (0..5).map(|n| format!("%{n} = constant {n}u\n")).collect();
    body += "%id = load $id\n%zero = construct u32x4, [%0, %0, %0, %0]\n";
    body.extend(trials.iter().enumerate().map(|(n, trial)| trial.code(n)));
    let rows = trials
        .iter()
        .flat_map(|trial| (0..INVOCATIONS).flat_map(|invocation| trial.row(invocation)));
    let shader =
        emitted(&format!("compute, modes=[local_size({INVOCATIONS}, 1, 1)]"), &globals, &body);
    let (driver, interpreter) = shader.run(&rows.collect::<Vec<_>>());
    for (at, (&found, wanted)) in driver.iter().zip(interpreter).enumerate() {
        let (trial, row) = (&trials[at / ROW / INVOCATIONS], &driver[at / ROW * ROW..][..ROW]);
        let fits = wanted.is_some_and(|wanted| trial.accepts(found, wanted));
        assert!(
            fits,
            "{} {:?}: {found:x} is not {wanted:x?} in {row:x?}",
            trial.mnemonic, trial.operands
        );
    }
}

#[test]
fn every_operation_computes_what_the_interpreter_does() {
    for group in Operation::ALL.chunks(8) {
        let mut trials = Vec::new();
        for &op in group {
            let (signature, before) = (op.signature(), trials.len());
            // Doubles do not fit these rows. The driver's tests of whole shaders have them.
            if matches!(op, Operation::PackDouble2x32 | Operation::UnpackDouble2x32) {
                continue;
            }
            for first in signature
                .scalars
                .iter()
                .filter(|scalar| scalar.bits() == 32)
                .flat_map(|scalar| [1, 3].map(|lanes| scalar.times(lanes)))
            {
                let first = signature.operands[0].given(first);
                let given = |operand: &Operand| match operand {
                    Operand::Integers => Scalar::I32.times(first.lanes),
                    operand => operand.given(first),
                };
                let operands: Vec<_> = signature.operands.iter().map(given).collect();
                let result = op.result(&operands).unwrap();
                trials.push(Trial {
                    mnemonic: op.keyword().into(),
                    operands,
                    result,
                    op: Some(op),
                });
            }
            assert!(trials.len() > before);
        }
        check(&trials);
    }
}

#[test]
fn every_conversion_computes_what_the_interpreter_does() {
    let (scalars, mut trials) = ([Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32], Vec::new());
    for lanes in [1, 4] {
        for from in scalars.map(|scalar| scalar.times(lanes)) {
            let operands = vec![Scalar::Bool.times(lanes), from, from];
            trials.push(Trial { mnemonic: "select".into(), operands, result: from, op: None });
            trials.extend(scalars.map(|to| Trial {
                mnemonic: format!("convert {},", to.keyword()),
                operands: vec![from],
                result: to.times(lanes),
                op: None,
            }));
        }
    }
    check(&trials);
}

#[test]
fn vectors_and_matrices_are_built_and_taken_apart() {
    let shader = kernel::<Ssa>(
        "%f = convert f32, %x
        %one = constant 1.0
        %two = constant 2.0
        %a = construct f32x2, [%one, %two]
        %b = construct f32x2, [%one, %one]
        %fixed = construct matrix(f32, 2, 2), [%a, %b]
        %inverse = inverse %fixed
        %long = construct f32x3, [%a, %f]
        %by = construct f32x3, [%f, %f, %f]
        %scaled = mul [%by, %long]
        %outer = outer_product %scaled, %a
        %m = product %outer, %inverse
        %t = transpose %m
        %twice = product %t, %two
        %column = product %twice, %long
        %row = product %column, %twice
        %lane = rem [%x, %3]
        %d = determinant %fixed
        %poked = insert_lane %row, %lane, %d
        %mixed = insert %poked, [2, 0], %column
        %turned = swizzle %mixed, [1, 2, 0]
        %picked = extract_lane %turned, %lane
        %result = bitcast u32, %picked",
    );
    shader.agreed(&COUNTING);
    let counts = [Op::VectorTimesScalar, Op::CompositeConstruct, Op::ConstantComposite];
    assert_eq!(counts.map(|op| shader.count(op)), [1, 1, 3]);
}

#[test]
fn precise_forbids_contraction_of_floats() {
    let body =
        "%a = undef f32\n%b = mul [%a, %a]\n%c = add [%b, %a]\n%i = undef i32\n%j = add [%i, %i]";
    assert_eq!(
        emitted("compute, precise", "", body).decorations(Decoration::NoContraction).len(),
        2
    );
    assert_eq!(emitted("compute", "", body).decorations(Decoration::NoContraction).len(), 0);
}

#[test]
fn specialisation_constants_are_declared_once() {
    let n = r#"constant(3, "n", -7)"#;
    let shader = kernel::<Ssa>(&format!(
        r#"$local = in_memory array(u32, math(neg, [{n}]))
        &slot = element_of $local, %6
        %r = specialized cast(u32, math(rem, [{n}, literal(4)]))
        store &slot, %r
        %flag = specialized constant(4, "flag", true)
        %whole = load $local
        %kept = extract %whole, 6
        %result = select %flag, %kept, %x"#
    ));
    assert_eq!(shader.agreed(&COUNTING), [-3i32 as u32; 8]);
    assert_eq!(shader.decorations(Decoration::SpecId), [[3], [4]]);
}
