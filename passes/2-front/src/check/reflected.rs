//! What a shader's code cannot hold, and only reflection can tell the application. Without reflection
//! it is an error to use such a uniform.

use crate::internal::*;

/// The message for a uniform's initialiser. `keyword` would make the variable the shader's own.
pub fn lost_initializer(name: &str, keyword: &str) -> String {
    format!(
        "only the application can give the uniform `{name}` its initial value: `compile --reflect` reports it, or `{keyword}` makes it the shader's own"
    )
}

impl Checker<'_> {
    /// Reports an error if the entry point uses the HLSL uniform `name`.
    pub fn forbid_uniform(&mut self, name: ast::Name, message: String) {
        self.hlsl.unusable.insert(name.symbol, (name.span, message));
    }

    pub(super) fn use_uniform(&mut self, symbol: Symbol, entity: Option<&Entity>) {
        let Some((span, message)) = self.hlsl.unusable.get(&symbol).cloned() else { return };
        match entity {
            Some(Entity::Member { .. }) => self.defer(span, message),
            Some(Entity::Term(term)) if term.span == span => self.defer(span, message),
            _ => {}
        }
    }
}
