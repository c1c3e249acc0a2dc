//! `#extension` and `#pragma`.

use super::extensions::{DESKTOP_EXTENSIONS, ES_EXTENSIONS, EXTENSIONS};
use crate::internal::*;
use ast::Behavior;

impl Checker<'_> {
    /// The extensions that this shader may ask for, without their `GL_`.
    fn known_extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        let own = if self.is_es() { ES_EXTENSIONS } else { DESKTOP_EXTENSIONS };
        EXTENSIONS.iter().chain(own).map(|name| &name["GL_".len()..])
    }

    pub(super) fn known_extension(&self, name: &str) -> Option<&'static str> {
        self.known_extensions().find(|&known| known == name)
    }

    pub fn extension(&mut self, name: ast::Name, behavior: Behavior) {
        let text = self.text(name.symbol);
        let short = text.strip_prefix("GL_").unwrap_or("");
        if self.is_es() && self.file.has_declarations {
            let report = if self.follows_glslc() { Diagnostic::warning } else { Diagnostic::error };
            self.diagnostics.push(report(
                name.span,
                "in GLSL ES, `#extension` must come before all declarations",
            ));
        }
        // Subgroup operations on a type bring its arithmetic.
        let implied = short
            .strip_prefix("EXT_shader_subgroup_extended_types_")
            .map(|ty| format!("EXT_shader_explicit_arithmetic_types_{ty}"));
        let is_named = |&known: &&str| {
            known == short
                || (behavior != Behavior::Disable && implied.as_deref() == Some(known))
                || (text == "all" && known != "ARB_compatibility")
        };
        for known in self.known_extensions().filter(is_named) {
            if behavior == Behavior::Disable {
                self.file.extensions.remove(known);
            } else {
                self.file.extensions.insert(known);
            }
        }
        if short == "NV_ray_tracing" && behavior != Behavior::Disable {
            self.require(Requirement::Extension("SPV_NV_ray_tracing".into()));
        }
        if text == "all" || behavior == Behavior::Disable || self.known_extension(short).is_some() {
            return;
        }
        // Build scripts probe for extensions by looking for these words, which are glslang's.
        let mut message = format!("extension not supported: {text}");
        if DESKTOP_EXTENSIONS.contains(&text) || ES_EXTENSIONS.contains(&text) {
            message +=
                if self.is_es() { " (it is for desktop GLSL)" } else { " (it is for GLSL ES)" };
        }
        let report =
            if behavior == Behavior::Require { Diagnostic::error } else { Diagnostic::warning };
        self.diagnostics.push(report(name.span, message));
    }

    /// The specification has a compiler ignore the pragmas that it does not know.
    pub fn glsl_pragma(&mut self, name: ast::Name, tokens: &[ast::Name]) {
        let unit = self.unit;
        let words = [&name].into_iter().chain(tokens).map(|&word| &unit[word]);
        self.b.header().vulkan_memory_model |= words.clone().eq(["use_vulkan_memory_model"]);
        if words.eq(["STDGL", "invariant", "(", "all", ")"]) {
            self.file.all_invariant = true;
            if self.stage == Stage::Fragment && self.has(Feature::Es300) {
                self.error(
                    name.span,
                    "in GLSL ES, a fragment shader cannot make all outputs invariant".into(),
                );
            }
        }
    }
}
