mod arithmetic;
pub(crate) mod code;
mod conditions;
mod flow;

pub use arithmetic::is_in_profile;

use crate::internal::*;
use crate::name_operands::{immediate, pick};
use code::Known;
use conditions::Condition;
use nanoshade_analyze::Uses;
use rustc_hash::{FxHashMap, FxHashSet};

/// Chooses Direct3D 9's instructions, in which integers and `bool`s are floats too.
///
/// ```text
/// a < b ? x : y    =>    add t, a, -b;  cmp r, t, y, x                         in a pixel shader
/// a < b ? x : 0    =>    slt t, a, b;  mul r, t, x                             in a vertex shader
/// int(x)           =>    frc t, |x|;  add t, |x|, -t;  cmp r, x, t, -t
/// ```
///
/// Negation, `abs` and conversions to float are moves, which fold into the operands that use them.
#[derive(Default)]
pub struct SelectFloatInstructions {
    profile: Profile,
    uses: InSource<Option<Uses>>,
    known: Known,
    /// What each `bool` was made from, since an instruction may want that in its place.
    conditions: FxHashMap<Value, Condition>,
    /// The floats that are whole numbers, and the zeros that stand for undefined values.
    whole: FxHashSet<Value>,
    undefined: FxHashSet<Value>,
}

impl SelectFloatInstructions {
    /// The pass for a profile.
    pub fn new(profile: Profile) -> Self {
        Self { profile, ..Self::default() }
    }
}

needs!(pub Target: crate::name_operands::Target {
    FloatAlu, VertexAlu, PixelAlu, Test, Flag, Exhausted, Kill, IfPhi, UntilPhi,
});

impl<To: Target> Pass<To> for SelectFloatInstructions {
    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.uses = source.map(|p| Some(Uses::of(p)));
        Ok(())
    }
}

/// Direct3D 9 refuses a shader that reads a register before it is written.
impl<To: Target> Rule<Undef, To> for SelectFloatInstructions {
    fn lower(&mut self, Undef { ty }: Undef, b: &mut Lowering<Self, To>) -> Value {
        let Some(Numeric { scalar, lanes }) = b.numeric(ty) else {
            return b.refuse("this texture or sampler is never set");
        };
        let zero = immediate(b, Literal::new(scalar, 0), lanes);
        self.undefined.insert(zero);
        zero
    }
}

/// An output that is never set stays undeclared.
impl<To: Target> Rule<Write, To> for SelectFloatInstructions {
    fn lower(&mut self, write: Write, b: &mut Lowering<Self, To>) {
        if !self.undefined.contains(&write.value) {
            b.emit(write);
        }
    }
}

impl<To: Target> Rule<Read, To> for SelectFloatInstructions {
    fn lower(&mut self, read: Read, b: &mut Lowering<Self, To>) -> Value {
        let varying = b.root(read.place).and_then(|var| b.variable_as::<Varying>(var));
        let is_face = varying.is_some_and(|of| of.port.link == Link::BuiltIn(BuiltIn::FrontFacing));
        let value = b.emit(read);
        if !is_face {
            return value;
        }
        let operands = [value, immediate(b, true, 1), immediate(b, false, 1)].map(Modified::from);
        self.emit(b, PixelOp::Face, Scalar::Bool.times(1), &operands).value
    }
}

impl<To: Target> Rule<Pick, To> for SelectFloatInstructions {
    fn lower(&mut self, Pick { value, lanes, scalar }: Pick, b: &mut Lowering<Self, To>) -> Value {
        let picked = match b.made_by(value) {
            Some(FloatAlu { op: FloatOp::Mov, saturate: false, .. }) => {
                let operand = code::operand(b.program(), value);
                let operand = code::lanes(b, operand, &lanes);
                self.value(b, scalar, operand)
            }
            _ => pick(b, value, &lanes, Some(scalar)),
        };
        if let Some(condition) = self.conditions.get(&value).and_then(|of| of.pick(&lanes)) {
            self.conditions.insert(picked, condition);
        }
        self.whole.extend(self.whole.contains(&value).then_some(picked));
        picked
    }
}

refuses! { SelectFloatInstructions:
    LoadWords => "Direct3D 9 has no storage buffers or shared memory";
    StoreWords => "Direct3D 9 has no storage buffers or shared memory";
    BufferSize => "Direct3D 9 has no storage buffers";
    MaskedDifferences => "`msad4` needs shader model 4";
    DoubleAlu => "doubles need shader model 5";
    AtomicWord => "atomics need shader model 5";
    TexelAtomic => "atomics need shader model 5";
    WriteTexel => "writable textures need shader model 5";
    Interpolate => "interpolating an input again needs shader model 5";
    Residency => "the status of a tiled resource needs shader model 5";
    DeviceQuery => "asking about samples or tiles needs shader model 4.1 or 5";
    Barrier => "barriers need shader model 4";
    Gather => "gathering texels needs shader model 4.1";
    QueryLod => "asking for the level of detail needs shader model 4.1";
    Fetch => "loading a single texel needs shader model 4";
    Measure => "the size of a texture needs shader model 4";
    EmitVertex => "geometry shaders need shader model 4";
    EndPrimitive => "geometry shaders need shader model 4";
    Shared => "shared memory needs shader model 5";
    PackedDistances => "clip and cull distances need shader model 4";
    InMemory => "Direct3D 9 cannot keep this array in registers: it is too long, or it holds samplers and has a computed index";
}
