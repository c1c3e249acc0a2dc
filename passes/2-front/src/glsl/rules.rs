//! The limits that GLSL's versions put on what both languages share: names, arrays and functions.

use super::types;
use crate::internal::*;

impl Checker<'_> {
    /// Refuses to declare a name that GLSL keeps for itself.
    pub(super) fn allow_glsl_name(&mut self, name: ast::Name) -> Checked {
        let text = self.text(name.symbol);
        require!(
            self,
            !text.starts_with("gl_") || self.has(Feature::Spirv),
            name.span,
            "`{text}` is reserved, as are all names that start with `gl_`"
        );
        let is_type = types::named(text).is_some_and(|ty| self.is_reserved_type(text, ty));
        require!(self, !is_type, name.span, "`{text}` is reserved as the name of a type");
        Ok(())
    }

    /// Refuses an array as a whole value, in the versions that have none.
    pub fn allow_array_value(&mut self, ty: Type, span: Span) -> Checked {
        if let Type::Array(_) = ty { self.need(Feature::ArrayValues, span) } else { Ok(()) }
    }

    /// What the shader lacks, if `array` can only have a constant index.
    pub fn lacks_for_index(&self, array: Term) -> Option<Feature> {
        let (Type::Array(_), Held::Place(place, rights)) = (array.ty, array.held) else {
            return None;
        };
        let feature = match (self.types.innermost(array.ty), rights.storage) {
            (Type::Counter | Type::RayQuery(_), _) => return None,
            (object, _) if object.format().is_some() => Feature::ComputedImageIndices,
            // The first versions leave it to the implementation.
            (object, _) if object.is_object() && self.has(Feature::Glsl130) => {
                Feature::ComputedIndices
            }
            (_, Storage::Output) if self.stage == Stage::Fragment => Feature::ComputedOutputIndices,
            (Type::Struct(_), _) if self.b.type_as::<Sequence>(self.b.type_at(place)).is_some() => {
                return None;
            }
            (Type::Struct(_), Storage::Uniform) => Feature::ComputedIndices,
            (Type::Struct(_), Storage::Buffer) => Feature::ComputedImageIndices,
            _ => return None,
        };
        (!self.has(feature)).then_some(feature)
    }

    /// Refuses `object.length()` where the version lacks it, or where the length is not yet known.
    pub fn allow_length(&mut self, object: Term, span: Span) -> Checked {
        self.need(
            if object.ty.number().is_some() {
                Feature::VectorLengths
            } else {
                Feature::ArrayLengths
            },
            span,
        )?;
        let is_open = match object.held {
            Held::Interface { block, .. } => self.leaves_vertices_out(block),
            _ => object.rights().vertices == Some(true),
        };
        require!(
            self,
            !is_open || self.file.has_vertices,
            span,
            "this array has no length until a layout says how many vertices there are"
        );
        Ok(())
    }

    /// Refuses the declarations of functions that HLSL would take.
    pub fn allow_function(
        &mut self,
        syntax: &ast::Function,
        result: Type,
        parameters: &[Parameter],
    ) -> Checked {
        let (name, span) = (self.text(syntax.name.symbol), syntax.name.span);
        let is_plain = result == Type::Void && parameters.is_empty();
        require!(self, is_plain || name != "main", span, "the entry point must be `void main()`");
        if let Type::Array(_) = result {
            self.need(Feature::ArrayResults, span)?;
        }
        if let Some(built_in) = super::function(name)
            .filter(|_| self.is_es() && self.has(super::feature_of(name, self.stage)))
        {
            self.need(Feature::OverloadedBuiltIns, span)?;
            let arguments: Vec<_> =
                parameters.iter().map(|one| Term { ty: one.ty, ..Term::void(span) }).collect();
            require!(
                self,
                !self.takes(&built_in, arguments.iter().copied()),
                span,
                "in GLSL ES, the built-in function `{name}` cannot be declared again"
            );
        }
        Ok(())
    }
}
