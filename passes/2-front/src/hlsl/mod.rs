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
mod streams;
mod strict;
mod texels;
mod textures;
mod types;
mod uniforms;

mod constants;
mod deduction;
mod dxc;
mod enums;
mod function_templates;
mod heaps;
mod meshes;
mod overloaded;
mod pointers;
mod rays;
mod sized;
mod templates;
mod vulkan;
mod waves;
mod wires;

pub use dialect::Hlsl;
pub use effects::{EffectCall, EffectProgram, STATE_ENTRIES};
pub use heaps::AFTER_ALL;
pub use rays::field_names;
pub use streams::STREAMS;
pub use types::buffer_name;

use crate::internal::*;

/// What the declarations so far have said.
#[derive(Default)]
pub struct State<'u> {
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
    /// The names inside each struct or enum, and the instance of a template that gives them their meanings.
    spaces: FxHashMap<Type, (crate::resolve::SpaceId, Option<Instantiation>)>,
    bases: FxHashMap<Type, Type>,
    interfaces: FxHashSet<Type>,
    /// The struct whose members are being checked.
    within: Option<Type>,
    /// The methods that convert each struct.
    conversions: FxHashMap<Type, Vec<usize>>,
    templates: templates::Templates<'u>,
    numbering: dxc::Numbering,
    heaps: heaps::Heaps,
    pointers: pointers::Pointers,
    rays: rays::Rays,
    /// The variable that every `DispatchMesh` is given, once that has been looked for.
    dispatched: Option<Option<DeclarationId>>,
    /// The inputs that functions read, and no parameter.
    inputs: FxHashMap<BuiltIn, Var>,
    evaluations: evaluate::Evaluations,
    streams: streams::Streams,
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
        written: Option<&[ast::TypeArgument]>,
        arguments: &[ExprId],
        span: Span,
    ) -> Checked<Term> {
        let (object, arguments, symbol, name) = (
            self.expression(object).map(|object| self.resource(object)),
            self.pending(arguments),
            name,
            self.text(name),
        );
        let (object, arguments) = (object?, arguments?);
        let is_raw = matches!(object.ty, Type::Buffer(BufferClass { raw: true, .. }, _));
        let ty = match written {
            _ if let Type::Struct(_) = object.ty => {
                return self.call_method(object, symbol, written, &arguments, span);
            }
            None => None,
            Some([only]) if is_raw && matches!(name, "Load" | "Store") => {
                Some(self.type_argument(only)?.0)
            }
            Some(_) => return fail!(self, span, "`{name}` takes no type argument"),
        };
        let outputs = match name {
            "GetDimensions" => !0,
            _ if name.starts_with("InterlockedCompareExchange") => 1 << 3,
            _ if name.starts_with("InterlockedCompareStore") => 0,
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
            Type::Image(image, texel) => {
                let result = this.texture_method(site, object, image, texel.lanes)?;
                let is_read =
                    ["Load", "Sample", "Gather"].iter().any(|stem| name.starts_with(stem));
                if is_read && !name.starts_with("SampleCmp") {
                    this.as_declared(object, result)
                } else {
                    Ok(result)
                }
            }
            Type::Buffer(_, id) if is_raw => this.raw_method(site, object, id, ty),
            Type::Buffer(_, id) => this.structured_method(site, object, id),
            Type::Stream(_, id) => this.stream_method(site, object, id),
            Type::RayQuery(flags) => this.query_method(site, object, flags),
            Type::Reference(id) if name == "Get" => this.dereference(id, object),
            _ => this.no_method(site, object),
        })
    }

    fn no_method<T>(&mut self, site: &Site, object: Term) -> Checked<T> {
        let name = site.name;
        fail!(self, site.span, "`{}` has no method `{name}`", self.show(object.ty))
    }
}
