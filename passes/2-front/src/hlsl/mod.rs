//! What only HLSL has: its types, attributes, registers, semantics, intrinsics and methods.

mod attributes;
mod buffers;
mod constructors;
mod conversions;
mod counters;
mod defaults;
mod dialect;
mod effects;
mod entry;
mod evaluate;

mod globals;
mod hull;
mod intrinsics;

mod members;
mod numerics;
mod object_types;
mod objects;

mod operators;
mod products;
mod samplers;
mod semantics;
mod signature;
mod stages;
mod strict;
mod texels;
mod textures;
mod types;
mod uniforms;

mod waves;
mod wires;

pub use dialect::Hlsl;
pub use effects::{EffectCall, EffectProgram, STATE_ENTRIES};
pub use stages::STREAMS;
pub use types::buffer_name;

use crate::internal::*;

/// What the declarations so far have said.
#[derive(Default)]
pub struct State {
    /// Whether matrices are row-major in HLSL's sense, once `#pragma pack_matrix` has said.
    pub packs_rows: Option<bool>,
    /// The uniforms outside any buffer, and the buffer that holds them.
    global_uniforms: Vec<Field>,
    globals: Option<Checked<Var>>,
    /// How many declarations of resources there have been.
    groups: u32,
    pub claims: Vec<Vec<Claim>>,
    counters: counters::Counters,
    /// Whether a sampler brings its own texture.
    has_legacy_samplers: bool,
    /// The names inside each struct.
    spaces: FxHashMap<Type, crate::resolve::SpaceId>,
    bases: FxHashMap<Type, Type>,
    interfaces: FxHashSet<Type>,
    last_struct: Option<Type>,
    /// The inputs that functions read, and no parameter.
    wave_inputs: FxHashMap<BuiltIn, Var>,
    evaluations: evaluate::Evaluations,
    /// Under fxc's rules, the function that emits what a geometry shader's stream holds.
    emit_vertex: Option<Func>,
    is_in_state: bool,
    /// The state of an effect whose words, such as `CCW`, have their values.
    effect_state: Option<effects::Known>,
}

impl Checker<'_> {
    /// `object.name<type_argument>(arguments)`
    pub fn method(
        &mut self,
        object: ExprId,
        name: Symbol,
        type_argument: Option<ast::TypeId>,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term> {
        let (object, arguments, symbol, name) = (
            self.expression(object).map(|object| self.resource(object)),
            self.pending(arguments),
            name,
            self.text(name),
        );
        let (object, arguments, ty) =
            (object?, arguments?, type_argument.map(|ty| self.type_operand(ty)).transpose()?);
        let is_raw = matches!(object.ty, Type::Buffer(BufferClass { raw: true, .. }, _));
        require!(
            self,
            ty.is_none() || (is_raw && matches!(name, "Load" | "Store")),
            span,
            "`{name}` takes no type argument"
        );
        if let Type::Struct(_) = object.ty {
            return self.call_method(object, symbol, &arguments, span);
        }
        let outputs = match name {
            "GetDimensions" => !0,
            "InterlockedCompareExchange" => 1 << 3,
            "InterlockedCompareStore" => 0,
            _ if name.starts_with("Interlocked") => 1 << 2,
            // The last argument may be the status of a tiled resource.
            _ => match &arguments[..] {
                [before @ .., (_, last)] if !before.is_empty() && last.ty == U32.into() => {
                    1u32.unbounded_shl(before.len() as u32)
                }
                _ => 0,
            },
        };
        self.with_site(name, &arguments, outputs, span, |this, site| match object.ty {
            Type::Image(image, lanes) => this.texture_method(site, object, image, lanes),
            Type::Buffer(_, id) if is_raw => this.raw_method(site, object, id, ty),
            Type::Buffer(_, id) => this.structured_method(site, object, id),
            Type::Stream(_, id) => this.stream_method(site, object, id),
            _ => this.no_method(site, object),
        })
    }

    fn no_method<T>(&mut self, site: &Site, object: Term) -> Checked<T> {
        let name = site.name;
        fail!(self, site.span, "`{}` has no method `{name}`", self.show(object.ty))
    }
}
