//! What depends on the `#version`. A shader with none has all of the newest.

use super::types;
use crate::internal::*;
use nanoshade_syntax::Profile;

/// Something that not every version has.
#[derive(Clone, Copy)]
pub enum Feature {
    ConversionsToFloat,
    ConversionsToUint,
    IntegerOperators,
    ArraysOfArrays,
    ComputedGlobals,
}

const NEVER: u32 = u32::MAX;

impl Feature {
    /// Its name, the first desktop and ES versions that have it, and an extension that brings it.
    #[rustfmt::skip]
    fn row(self) -> (&'static str, u32, u32, &'static str) {
        match self {
            Feature::ConversionsToFloat => ("implicit conversions", 120, NEVER, ""),
            Feature::ConversionsToUint => ("implicit conversions to `uint`", 400, NEVER, "GL_ARB_gpu_shader5"),
            Feature::IntegerOperators => ("`%` and operators on bits", 130, 300, ""),
            Feature::ArraysOfArrays => ("arrays of arrays", 430, 310, "GL_ARB_arrays_of_arrays"),
            Feature::ComputedGlobals => ("initialisers of globals that are not constant", 110, NEVER, ""),
        }
    }
}

impl Checker<'_> {
    /// Whether the shader has a feature, as HLSL always does.
    pub fn has(&self, feature: Feature) -> bool {
        let (version, (_, desktop, es, extension)) = (self.unit.version, feature.row());
        version.span == Span::NONE
            || version.at_least(desktop, es)
            || self.glsl.extensions.contains(extension)
    }

    /// Refuses a feature that the shader's version lacks.
    pub fn need(&mut self, feature: Feature, span: Span) -> Checked {
        let (version, (what, ..)) = (self.unit.version, feature.row());
        let es = if version.profile == Profile::Es { "ES " } else { "" };
        require!(self, self.has(feature), span, "GLSL {es}{} does not have {what}", version.number);
        Ok(())
    }

    /// Refuses to declare a name that GLSL keeps for itself. The names of the types that only
    /// Vulkan or an extension has stay free, as other shaders use them.
    pub fn allow_name(&mut self, name: ast::Name) -> Checked {
        if self.is_hlsl() {
            return Ok(());
        }
        let (text, is_modern) = (self.text(name.symbol), self.unit.version.at_least(130, 300));
        require!(
            self,
            !text.starts_with("gl_"),
            name.span,
            "`{text}` is reserved, as are all names that start with `gl_`"
        );
        let is_type = match types::named(text) {
            Some(Type::Sampler { .. } | Type::Image(Image { storage: None, .. }, _)) => false,
            Some(Type::Number(number)) => {
                is_modern || !(number.scalar == U32 || text.contains('x'))
            }
            Some(_) => is_modern,
            None => types::is_unsupported(text) && is_modern,
        };
        require!(self, !is_type, name.span, "`{text}` is reserved as the name of a type");
        Ok(())
    }
}
