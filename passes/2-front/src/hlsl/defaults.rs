//! The initialisers of uniforms, which reflection hands to the application.

use crate::internal::*;

impl Checker<'_> {
    /// Checks a uniform's initialiser, which is for the application. Gives its type, with any lengths.
    pub(super) fn default_value(
        &mut self,
        &Field { name, ty, .. }: &Field,
        initializer: ExprId,
    ) -> Checked<Type> {
        let (mut leaves, mut work) = (Vec::new(), vec![initializer]);
        while let Some(expr) = work.pop() {
            match self.unit[expr].kind {
                ExprKind::List(list) => work.extend(&self.unit[list]),
                _ => leaves.push(expr),
            }
        }
        if leaves.iter().any(|&leaf| self.is_effect_value(leaf)) {
            let is_states = matches!(self.unit[initializer].kind, ExprKind::States(_));
            require!(
                self,
                !is_states || matches!(ty, Type::Sampler { .. }),
                name.span,
                "only a sampler can be set to a `sampler_state`"
            );
            let counts = self.all(leaves, |this, leaf| match this.is_effect_value(leaf) {
                true => this.state_value(leaf).map(|()| 1),
                false => this
                    .block(|this| this.rvalue(leaf))
                    .1
                    .map(|term| this.types.facts(term.ty).components),
            })?;
            let (given, wanted) = (counts.iter().sum::<u64>(), self.types.facts(ty).components);
            let is_list = matches!(self.unit[initializer].kind, ExprKind::List(_));
            require!(
                self,
                given == wanted || !is_list,
                name.span,
                "`{}` needs {wanted} components, and gets {given}",
                self.show(ty)
            );
            return Ok(ty);
        }
        require!(
            self,
            !self.types.facts(ty).has_objects,
            name.span,
            "a resource cannot have an initialiser"
        );
        let (block, first) = self.block(|this| this.initializer(ty, initializer));
        let (first, text) = (first?, self.text(name.symbol));
        let constant = self.fold(block, first);
        require!(
            self,
            !self.is_fxc() || constant.is_some(),
            first.span,
            "the initialiser of the uniform `{text}` must be a constant"
        );
        let components =
            constant.map(|constant| self.stored_components(constant)).unwrap_or_default();
        self.initials.insert(name.at, components);
        if constant.is_none() {
            let message = format!(
                "the initialiser of the uniform `{text}` is not a constant, so nothing can apply it; `static` makes it the shader's own"
            );
            self.forbid(name, Diagnostic::error(name.span, message));
        } else if self.lacks_reflection() && !self.options.hlsl.for_direct3d {
            self.forbid(name, Diagnostic::error(name.span, lost_initializer(text, "static")));
        }
        Ok(first.ty)
    }

    /// The components of a constant, as a buffer holds them.
    fn stored_components(&self, constant: Term) -> Vec<Literal> {
        let (types, cells) =
            (self.piece_types(constant.ty), self.cells(constant).unwrap_or_default());
        let stored =
            |(scalar, &cell)| Literal::from_cell(if scalar == Bool { U32 } else { scalar }, cell);
        types.iter().filter_map(|ty| ty.scalar()).zip(cells).map(stored).collect()
    }
}
