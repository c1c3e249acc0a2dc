//! The operators and conversions that structs define.

use crate::internal::*;

impl Checker<'_> {
    /// Whether a type is a struct that can define operators.
    #[inline]
    pub fn has_operators(&self, ty: Type) -> bool {
        matches!(ty, Type::Struct(_)) && self.hlsl.spaces.contains_key(&ty)
    }

    /// The call that an operator stands for, if a struct among its operands or a global function defines it.
    #[inline]
    pub fn overloaded(
        &mut self,
        operator: impl std::fmt::Display,
        operands: &[Term],
        span: Span,
    ) -> Option<Checked<Term>> {
        operands.iter().find(|operand| self.has_operators(operand.ty))?;
        self.call_operator(self.unit.symbols.get(&format!("operator{operator}"))?, operands, span)
    }

    fn call_operator(
        &mut self,
        name: Symbol,
        operands: &[Term],
        span: Span,
    ) -> Option<Checked<Term>> {
        let arguments: Vec<_> =
            operands.iter().map(|&operand| (self.b.nested(|_| {}), operand)).collect();
        if self.member_of(operands[0].ty, name).is_some() {
            return Some(self.call_method(operands[0], name, None, &arguments[1..], span));
        }
        let &Entity::Functions(set) = self.entity(self.names.global(name)?)? else { return None };
        let candidates = self.candidates(set, None, &arguments, span);
        Some(
            self.choose_overload(self.text(name), &candidates, &arguments, span)
                .and_then(|index| self.call_function(index, None, &arguments, span)),
        )
    }

    /// Refuses the definition of an operator that no expression would call.
    pub(super) fn allow_operator(&mut self, name: ast::Name) -> Checked {
        let operator = self.text(name.symbol).strip_prefix("operator").filter(|rest| {
            rest.starts_with(|first: char| !first.is_alphanumeric() && first != '_')
        });
        let Some(operator) = operator else { return Ok(()) };
        self.for_fxc(false, name.span, "overloading an operator needs HLSL 2021")?;
        require!(
            self,
            !matches!(operator, "=" | "++" | "--" | "&&" | "||" | "," | "." | "?"),
            name.span,
            "`{operator}` cannot be overloaded"
        );
        Ok(())
    }

    /// The method that converts a struct to `to`, or else the only one whose result is another number.
    pub(super) fn conversion_operator(&self, from: Type, to: Type) -> Option<usize> {
        let all = || {
            self.lineage(from).filter_map(|ty| self.hlsl.conversions.get(&ty)).flatten().copied()
        };
        let mut numbers = all().filter(|&index| {
            to.number().is_some() && self.functions[index].result.number().is_some()
        });
        all()
            .find(|&index| self.functions[index].result == to)
            .or_else(|| numbers.next().filter(|_| numbers.next().is_none()))
    }

    /// What a struct's own operator makes of it on its way to `to`. Any other term stays as it is.
    #[inline]
    pub fn by_conversion_operator(&mut self, term: Term, to: Type) -> Checked<Term> {
        match (!self.hlsl.conversions.is_empty() && term.ty != to)
            .then(|| self.conversion_operator(term.ty, to))
            .flatten()
        {
            Some(index) => self.call_on(Some(term), index, &[], term.span),
            None => Ok(term),
        }
    }
}
