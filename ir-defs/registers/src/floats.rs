//! The arithmetic of shader models 2 and 3: each instruction's opcode, slots and meaning, in one row.
//!
//! Their registers hold only floats. A value may still be typed as an integer or a `bool`, and then
//! stands for that number as a float. A result that is no such number is undefined.

use crate::Modified;
use crate::internal::*;
use nanoshade_ir::Literal;

type Number = Option<f32>;

/// How an instruction takes its operands.
#[derive(Clone, Copy)]
pub enum Shape {
    /// This many, lane by lane.
    Lanes(usize, fn(&[Number]) -> Number),
    /// This many scalars.
    Scalars(usize, fn(&[Number]) -> Number),
    /// Two vectors of this many lanes, and for two lanes also a scalar to add.
    Dot(u8),
    /// A vector of this many lanes, and that many rows, which are constant registers that follow each other.
    Matrix(u8, u8),
    /// A vector of three lanes.
    Normalize,
    /// A scalar. The result is its cosine, its sine, and a lane that the machine may spoil.
    SineCosine,
}

use self::Shape::{Dot, Lanes, Matrix, Normalize, Scalars, SineCosine};

/// All that is known of an instruction.
#[derive(Clone, Copy)]
pub struct Row {
    /// Its name in assembly.
    pub name: &'static str,
    /// Its opcode.
    pub opcode: u32,
    /// How much it counts towards a profile's limit.
    pub slots: u32,
    /// Its operands and its meaning.
    pub shape: Shape,
}

impl Row {
    /// Whether it is a macro of several instructions. Its result then needs a register that no
    /// operand is in, and but for a matrix a temporary one.
    pub fn is_macro(&self) -> bool {
        self.slots > 2 || self.name == "lrp"
    }

    fn typing(&self, p: &dyn Program, ty: TypeId, operands: &[Modified]) -> Typing {
        let result = numeric(p, ty)?.lanes;
        let (wanted, made): (&[u8], _) = match self.shape {
            Lanes(count, _) => (&[result; 3][..count], result),
            Scalars(count, _) => (&[1; 2][..count], 1),
            Dot(2) => (&[2, 2, 1], 1),
            Dot(lanes) => (&[lanes; 2], 1),
            Matrix(lanes, rows) => (&[lanes; 5][..=rows.into()], rows),
            Normalize => (&[3], 3),
            SineCosine => (&[1], 3),
        };
        let given = operands.iter().map(|operand| p.lanes(operand.value));
        ensure(given.eq(wanted.iter().copied()) && made == result, "the lanes do not fit")?;
        Ok(ty.into())
    }

    fn eval(&self, m: &Machine, ty: TypeId, operands: &[Modified], saturate: bool) -> Eval {
        let data =
            operands.iter().map(|operand| operand.numbers(m)).collect::<Result<List<_>, _>>()?;
        let lane = |lane: usize| data.iter().map(|numbers| numbers[lane]).collect::<List<_>>();
        let dot = |left: &[Number], right: &[Number]| {
            left.iter().zip(right).map(|(&a, &b)| multiply(a, b)).reduce(|a, b| Some(a? + b?))?
        };
        let result: List<Number> = match self.shape {
            Lanes(_, compute) | Scalars(_, compute) => {
                (0..data[0].len()).map(|at| compute(&lane(at))).collect()
            }
            Dot(_) => {
                let (sum, extra) = (dot(&data[0], &data[1]), data.get(2));
                [extra.map_or(sum, |extra| Some(sum? + extra[0]?))].into_iter().collect()
            }
            Matrix(..) => data[1..].iter().map(|row| dot(&data[0], row)).collect(),
            Normalize => {
                let scale = dot(&data[0], &data[0]).map(|square| square.sqrt().recip());
                data[0].iter().map(|&number| multiply(number, scale)).collect()
            }
            SineCosine => {
                let angle = data[0][0].filter(|angle| angle.abs() <= std::f32::consts::PI);
                [angle.map(libm::cosf), angle.map(libm::sinf), None].into_iter().collect()
            }
        };
        let scalar = scalar_of(m, ty)?;
        let word = |number: Number| {
            let number = if saturate { number?.clamp(0.0, 1.0).max(0.0) } else { number? };
            let literal = Literal::from(number).convert(scalar)?;
            (scalar == Scalar::F32 || literal.number() == f64::from(number)).then(|| literal.bits())
        };
        Ok(result.into_iter().map(word).collect::<Datum>().into())
    }
}

impl Modified {
    /// Its lanes as the floats that shader models 2 and 3 hold.
    pub(crate) fn numbers(self, m: &Machine) -> Result<List<Number>, Trap> {
        let scalar = scalar_of(m, m.program.type_of(self.value))?;
        let number = |word: u32| {
            let number = Literal::new(scalar, word).number() as f32;
            let number = if self.absolute { number.abs() } else { number };
            if self.negate { -number } else { number }
        };
        Ok(m.get(self.value).iter().map(|word| word.map(number)).collect())
    }
}

fn scalar_of(m: &Machine, ty: TypeId) -> Result<Scalar, Trap> {
    numeric(m.program, ty).map(|ty| ty.scalar).map_err(Trap::Missing)
}

/// In Direct3D 9, zero times anything is zero.
fn multiply(left: Number, right: Number) -> Number {
    match left.zip(right).map(|(left, right)| left * right) {
        Some(product) if !product.is_nan() => Some(product),
        _ if left == Some(0.0) || right == Some(0.0) => Some(0.0),
        unknown => unknown,
    }
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $form:ident, $ops:ident { $($op:ident $name:literal $opcode:literal $slots:literal: $shape:expr;)* })*) => {
        $(
            #[doc = concat!("What a [`", stringify!($form), "`] computes.")]
            #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum $ops { $(#[doc = concat!("`", $name, "`")] $op,)* }

            impl $ops {
                /// All that is known of it.
                pub fn row(self) -> Row {
                    match self { $(Self::$op => Row { name: $name, opcode: $opcode, slots: $slots, shape: $shape },)* }
                }
            }

            crate::alu::arithmetic_form!($(#[$doc])* $form, $ops, row);
        )*

        impl Row {
            /// The row of an instruction, if it is arithmetic of shader model 2 or 3.
            pub fn of(op: &(dyn Operation + 'static)) -> Option<Self> {
                None$(.or_else(|| op.to::<$form>().map(|form| form.op.row())))*
            }
        }
    };
}

instructions! {
    /// Arithmetic that every profile of Direct3D 9 has.
    FloatAlu, FloatOp {
        Mov "mov" 1 1: Lanes(1, |x| x[0]);
        Add "add" 2 1: Lanes(2, |x| Some(x[0]? + x[1]?));
        Mad "mad" 4 1: Lanes(3, |x| Some(multiply(x[0], x[1])? + x[2]?));
        Mul "mul" 5 1: Lanes(2, |x| multiply(x[0], x[1]));
        Min "min" 10 1: Lanes(2, |x| Some(x[0]?.min(x[1]?)));
        Max "max" 11 1: Lanes(2, |x| Some(x[0]?.max(x[1]?)));
        Frc "frc" 19 1: Lanes(1, |x| Some(x[0]? - x[0]?.floor()));
        Abs "abs" 35 1: Lanes(1, |x| Some(x[0]?.abs()));
        Rcp "rcp" 6 1: Scalars(1, |x| Some(x[0]?.recip()));
        Rsq "rsq" 7 1: Scalars(1, |x| Some(x[0]?.abs().sqrt().recip()));
        Exp "exp" 14 1: Scalars(1, |x| Some(libm::exp2f(x[0]?)));
        Log "log" 15 1: Scalars(1, |x| Some(libm::log2f(x[0]?.abs())));
        Pow "pow" 32 3: Scalars(2, |x| Some(libm::powf(x[0]?.abs(), x[1]?)));
        Dp3 "dp3" 8 1: Dot(3);
        Dp4 "dp4" 9 1: Dot(4);
        Nrm "nrm" 36 3: Normalize;
        Sincos "sincos" 37 8: SineCosine;
    }

    /// Arithmetic that only Direct3D 9's vertex shaders have. `offset` takes a position's `w` and
    /// `xy`, and adds to `xy` what makes Direct3D 9 draw it where Direct3D 10 would. The runtime
    /// knows how much that is, and the position that is drawn does not change.
    VertexAlu, VertexOp {
        Slt "slt" 12 1: Lanes(2, |x| Some(f32::from(x[0]? < x[1]?)));
        Sge "sge" 13 1: Lanes(2, |x| Some(f32::from(x[0]? >= x[1]?)));
        Mova "mova" 46 1: Lanes(1, |x| Some(x[0]?.round()));
        Offset "mad" 4 1: Lanes(2, |x| x[1]);
        M4x4 "m4x4" 20 4: Matrix(4, 4);
        M4x3 "m4x3" 21 3: Matrix(4, 3);
        M3x4 "m3x4" 22 4: Matrix(3, 4);
        M3x3 "m3x3" 23 3: Matrix(3, 3);
    }

    /// Arithmetic that only Direct3D 9's pixel shaders have. `face` is a `cmp` of the register whose
    /// sign tells the front from the back.
    PixelAlu, PixelOp {
        Cmp "cmp" 88 1: Lanes(3, |x| if x[0]? >= 0.0 { x[1] } else { x[2] });
        Face "cmp" 88 1: Lanes(3, |x| if x[0]? != 0.0 { x[1] } else { x[2] });
        Dp2add "dp2add" 90 2: Dot(2);
        Lrp "lrp" 18 1: Lanes(3, |x| Some(multiply(x[0], Some(x[1]? - x[2]?))? + x[2]?));
    }
}
