//! What only HLSL has: its types, attributes, registers, semantics, intrinsics and methods.

mod attributes;
mod buffers;
mod entry;
mod globals;
mod intrinsics;
mod products;
mod semantics;
mod textures;
mod types;

pub use intrinsics::intrinsic;
pub use types::{buffer_name, type_name};

use crate::internal::*;

/// What the declarations so far have said.
#[derive(Default)]
pub struct State {
    /// Whether matrices are row-major in HLSL's sense, once `#pragma pack_matrix` has said.
    pub packs_rows: Option<bool>,
    /// The uniforms outside any buffer, and the buffer that holds them once all are known.
    loose_uniforms: Vec<Field>,
    globals: Option<Checked<(Var, Rights)>>,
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
        let (object, arguments, name) =
            (self.expression(object), self.pending(arguments), self.text(name));
        let (object, arguments, ty) =
            (object?, arguments?, type_argument.map(|ty| self.type_operand(ty)).transpose()?);
        let is_raw = matches!(object.ty, Type::Buffer(BufferClass { raw: true, .. }, _));
        require!(
            self,
            ty.is_none() || (is_raw && matches!(name, "Load" | "Store")),
            span,
            "`{name}` takes no type argument"
        );
        let outputs = match name {
            "GetDimensions" => !0,
            "InterlockedCompareExchange" => 1 << 3,
            "InterlockedCompareStore" => 0,
            _ => u32::from(name.starts_with("Interlocked")) << 2,
        };
        self.with_site(name, &arguments, outputs, span, |this, site| match object.ty {
            Type::Image(image, lanes) => this.texture_method(site, object, image, lanes),
            Type::Buffer(_, id) if is_raw => this.raw_method(site, object, id, ty),
            Type::Buffer(_, id) => this.structured_method(site, object, id),
            _ => this.no_method(site, object),
        })
    }

    fn no_method<T>(&mut self, site: &Site, object: Term) -> Checked<T> {
        const UNSUPPORTED: [&str; 4] =
            ["IncrementCounter", "DecrementCounter", "GetSamplePosition", "GatherCmp"];
        let name = site.name;
        require!(
            self,
            !UNSUPPORTED.iter().any(|stem| name.starts_with(stem)),
            site.span,
            "`{name}` is not supported"
        );
        fail!(self, site.span, "`{}` has no method `{name}`", self.show(object.ty))
    }
}
