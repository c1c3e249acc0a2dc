//! Reading the arguments of a built-in function that no [`Row`] describes.

use super::calls::Pending;
use crate::internal::*;

/// A call of a built-in function or method.
pub struct Site<'a> {
    pub name: &'a str,
    pub span: Span,
    arguments: Vec<Term>,
    taken: usize,
}

impl Site<'_> {
    /// How many arguments are not taken yet.
    pub fn remaining(&self) -> usize {
        self.arguments.len() - self.taken
    }

    /// The float that all the arguments convert to: a double if any has 64 bits, and a half if all are.
    pub fn widest_float(&self) -> Scalar {
        let mut scalars = self.arguments.iter().filter_map(|term| Some(term.ty.number()?.scalar));
        match () {
            _ if scalars.clone().any(|scalar| scalar.bits() == 64) => F64,
            _ if scalars.all(|scalar| scalar == F16) => F16,
            _ => F32,
        }
    }

    pub fn peek(&self) -> Option<Term> {
        self.arguments.get(self.taken).copied()
    }
}

impl Checker<'_> {
    /// Evaluates `arguments` and lets `check` take them all. The bits of `places` say which are not read.
    pub fn with_site(
        &mut self,
        name: &str,
        arguments: &[Pending],
        places: u32,
        span: Span,
        check: impl FnOnce(&mut Self, &mut Site) -> Checked<Term>,
    ) -> Checked<Term> {
        let arguments =
            self.all(arguments.iter().zip(0..), |this, (&(block, term), position)| {
                // Offsets, components and streams must be constants. Only a stream is a first argument.
                let may_need_constant =
                    position > 0 || term.ty.scalar().is_some_and(Scalar::is_integer);
                let term = if may_need_constant && !this.is_untyped(term) {
                    this.fold_or_splice(block, term)
                } else {
                    this.b.unnest(block);
                    term
                };
                if places.checked_shr(position).is_some_and(|bits| bits & 1 == 1) {
                    Ok(term)
                } else {
                    this.settled(term)
                }
            })?;
        self.b.span = span;
        let mut site = Site { name, span, arguments, taken: 0 };
        let result = check(self, &mut site)?;
        site.peek()
            .map_or(Ok(result), |extra| fail!(self, extra.span, "too many arguments for `{name}`"))
    }

    pub fn next_argument(&mut self, site: &mut Site) -> Checked<Term> {
        let Some(term) = site.peek() else {
            return fail!(self, site.span, "too few arguments for `{}`", site.name);
        };
        site.taken += 1;
        Ok(term)
    }

    /// The next argument, converted.
    pub fn argument(&mut self, site: &mut Site, ty: impl Into<Type>) -> Checked<Value> {
        let (term, ty) = (self.next_argument(site)?, ty.into());
        require!(
            self,
            self.conversion_cost(term.ty, ty).is_some(),
            term.span,
            "argument {} of `{}` must be `{}`, not `{}`",
            site.taken,
            site.name,
            self.show(ty),
            self.show(term.ty)
        );
        self.convert(term, ty)
    }

    /// The next argument, if the call is of a kind that has it.
    pub fn argument_if(
        &mut self,
        wanted: bool,
        site: &mut Site,
        ty: impl Into<Type>,
    ) -> Checked<Option<Value>> {
        wanted.then(|| self.argument(site, ty)).transpose()
    }

    /// The next argument, which may be left out.
    pub fn optional_argument(
        &mut self,
        site: &mut Site,
        ty: impl Into<Type>,
    ) -> Checked<Option<Value>> {
        self.argument_if(site.remaining() > 0, site, ty)
    }

    /// The next argument, which must be a constant. `what` names it.
    pub fn constant_argument(&mut self, site: &mut Site, ty: Type, what: &str) -> Checked<Value> {
        if let Some(term) = site.peek() {
            require!(self, self.cells(term).is_some(), term.span, "{what} must be a constant");
        }
        let constant =
            self.folded(|this| Ok(Term::value(ty, this.argument(site, ty)?, site.span)))?;
        self.read(constant)
    }

    /// The next argument, which must be a constant integer. `what` names it.
    pub fn count_argument(&mut self, site: &mut Site, what: &str) -> Checked<u32> {
        let is_signed = site.peek().is_some_and(|term| term.ty == I32.into());
        let value = self.constant_argument(site, if is_signed { I32 } else { U32 }.into(), what)?;
        Ok(self.b.literal(value).map_or(0, Literal::bits))
    }

    /// The next argument, as floats in its own shape.
    pub fn floats_argument(&mut self, site: &mut Site) -> Checked<(Number, Value)> {
        self.argument_of(site, F32)
    }

    /// The next argument, as `scalar`s in its own shape.
    pub fn argument_of(&mut self, site: &mut Site, scalar: Scalar) -> Checked<(Number, Value)> {
        let number = site
            .peek()
            .and_then(|term| term.ty.number())
            .map_or(Number::new(scalar, Shape::Scalar), |number| number.of(scalar));
        Ok((number, self.argument(site, number)?))
    }

    /// The next argument, as the offset of a texel in `image`: a constant, which may be specialised.
    pub fn offset_argument(&mut self, site: &mut Site, image: Image) -> Checked<Value> {
        let ty = Type::vector(I32, image.axes());
        match site.peek().map(|term| term.held) {
            Some(Held::Value(value)) if Spec::components(self.b.program(), value).is_some() => {
                let converted = self.argument(site, ty)?;
                let specs: Vec<_> = Spec::components(self.b.program(), converted)
                    .into_iter()
                    .flatten()
                    .map(Arc::new)
                    .collect();
                Ok(self.write_specialized(ty, &mut specs.iter()))
            }
            _ => self.constant_argument(site, ty, "a texel's offset"),
        }
    }

    /// Writes a scalar or a vector to the next argument.
    pub fn output_argument(&mut self, site: &mut Site, value: Value) -> Checked {
        let target = self.next_argument(site)?;
        self.assign(target, self.numeric_term(value, target.span)).map(drop)
    }

    /// The first `lanes` of a texel.
    pub fn texel_term(&mut self, texel: Value, lanes: u8, span: Span) -> Term {
        let kept = self.first_lanes(texel, lanes);
        self.numeric_term(kept, span)
    }

    /// Reports that a function does not apply to the type of its object.
    pub fn inapplicable<T>(&mut self, site: &Site, object: Term) -> Checked<T> {
        fail!(self, site.span, "`{}` does not apply to a `{}`", site.name, self.show(object.ty))
    }
}
