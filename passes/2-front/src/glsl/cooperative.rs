//! `GL_KHR_cooperative_matrix`.

use crate::internal::*;

/// The one bit of `coopMatMulAdd`'s last argument.
pub const SATURATING: u32 = 0x10;

impl Checker<'_> {
    /// `coopmat<scalar, scope, rows, columns, use>`
    pub(super) fn cooperative_type(
        &mut self,
        arguments: &[ast::TypeArgument],
        span: Span,
    ) -> Checked<Type> {
        use ast::TypeArgument::{Type as Of, Value as Is};
        self.need_for(Feature::Cooperative, "coopmat", span)?;
        let &[Of(ref component), Is(scope), Is(rows), Is(columns), Is(role)] = arguments else {
            return fail!(
                self,
                span,
                "`coopmat` takes a type, a scope, its rows, its columns and its use"
            );
        };
        let component = self.written_type(&component.ty)?.0;
        let Some(scalar) = component.scalar().filter(|&scalar| scalar != Bool) else {
            return fail!(
                self,
                span,
                "a cooperative matrix cannot hold a `{}`",
                self.show(component)
            );
        };
        let scope = self.length(scope, "the scope of a matrix")?;
        let is_known = [MemoryScope::Subgroup, MemoryScope::Workgroup]
            .iter()
            .any(|known| scope.count() == Some(known.number()));
        require!(self, is_known, span, "a cooperative matrix belongs to a subgroup or a workgroup");
        let (rows, columns) = (
            self.length(rows, "the number of rows")?,
            self.length(columns, "the number of columns")?,
        );
        let Some(&role) = MatrixUse::ALL.get(self.natural(role, "the use of a matrix")? as usize)
        else {
            return fail!(
                self,
                span,
                "the use of a matrix is `gl_MatrixUseA`, `gl_MatrixUseB` or `gl_MatrixUseAccumulator`"
            );
        };
        let matrix = CooperativeMatrix { scalar, rows, columns, role, scope };
        Ok(Type::Cooperative(self.types.cooperative.insert_full(matrix).0 as u32))
    }

    fn cooperative(&self, ty: Type) -> Option<&CooperativeMatrix> {
        if let Type::Cooperative(id) = ty {
            Some(&self.types.cooperative[id as usize])
        } else {
            None
        }
    }

    pub fn cooperative_name(&self, id: u32) -> String {
        let matrix = &self.types.cooperative[id as usize];
        let (rows, columns) = matrix.size();
        format!(
            "coopmat<{}, {rows}, {columns}, gl_MatrixUse{:?}>",
            self.show(matrix.scalar),
            matrix.role
        )
    }

    pub(super) fn cooperative_from(
        &mut self,
        id: u32,
        parts: &[Term],
        span: Span,
    ) -> Checked<Term> {
        let (ty, to) = (Type::Cooperative(id), self.types.cooperative[id as usize].clone());
        let value = match *parts {
            [only] if only.ty.scalar().is_some() => {
                self.read(only).map(|value| self.b.convert(to.scalar, value))?
            }
            [only] if self.cooperative(only.ty).is_some_and(|from| from.is_like(&to)) => {
                self.read(only)?
            }
            _ => {
                return fail!(
                    self,
                    span,
                    "a `{}` is made from a scalar, or from a matrix of the same size and use",
                    self.show(ty)
                );
            }
        };
        let lowered = self.lower(ty);
        let is_same = self.b.type_of(value) == lowered;
        Ok(Term::value(
            ty,
            if is_same { value } else { self.b.emit(CooperativeFrom { ty: lowered, value }) },
            span,
        ))
    }

    pub(super) fn cooperative_operation(
        &mut self,
        op: Op,
        [left, right]: [Term; 2],
        span: Span,
    ) -> Option<Checked<Term>> {
        let [matrix, other] =
            if self.cooperative(left.ty).is_some() { [left, right] } else { [right, left] };
        let scalar = self.cooperative(matrix.ty)?.scalar;
        let wanted = if op == Op::Mul && other.ty != matrix.ty { scalar.into() } else { matrix.ty };
        self.conversion_cost(other.ty, wanted)
            .filter(|_| CooperativeMath::OPS.contains(&op) && scalar != Bf16)?;
        let operands =
            self.read(matrix).and_then(|matrix| Ok([matrix, self.convert(other, wanted)?]));
        Some(operands.map(|both| {
            Term::value(
                matrix.ty,
                self.b.emit(CooperativeMath { op, operands: both[..].into() }),
                span,
            )
        }))
    }

    /// `+matrix` or `-matrix`.
    pub fn cooperative_sign(
        &mut self,
        operator: ast::UnaryOp,
        term: Term,
        span: Span,
    ) -> Checked<Term> {
        let mut value = self.read(term)?;
        if operator == ast::UnaryOp::Negate {
            self.cooperative(term.ty)
                .map(|matrix| matrix.scalar)
                .map(|scalar| self.allow_arithmetic(scalar, span))
                .transpose()?;
            value = self.b.emit(CooperativeMath { op: Op::Neg, operands: [value][..].into() });
        }
        Ok(Term::value(term.ty, value, span))
    }

    /// `matrix[index]`
    pub(super) fn component(
        &mut self,
        id: u32,
        base: Term,
        index: Term,
        span: Span,
    ) -> Checked<Term> {
        let (index, _) = self.checked_index(index, &Length::Runtime)?;
        let (matrix, rights) = match base.held {
            Held::Place(place, rights) => (place, rights),
            _ => (
                self.read(base).map(|value| self.b.local_with("matrix", value))?.into(),
                Storage::Constant.into(),
            ),
        };
        let scalar = self.types.cooperative[id as usize].scalar;
        Ok(Term::place(scalar.into(), self.b.emit(ComponentOf { matrix, index }), rights, span))
    }

    /// `coopMatLoad` or `coopMatStore`.
    pub(super) fn cooperative_copy(&mut self, site: &mut Site) -> Checked<Term> {
        let (matrix, array) = (self.next_argument(site)?, self.next_argument(site)?);
        if self.cooperative(matrix.ty).is_none() {
            return self.inapplicable(site, matrix);
        }
        let element = self.types.array(array.ty).map(|(element, _)| element);
        let element = element.filter(|ty| {
            ty.number().is_some_and(|number| number.scalar != Bool && !number.shape.is_matrix())
        });
        let (
            Held::Place(place, rights @ Rights { storage: Storage::Buffer | Storage::Shared, .. }),
            Some(element),
        ) = (array.held, element)
        else {
            return fail!(
                self,
                array.span,
                "`{}` needs an array of scalars or vectors, in a buffer or a shared variable",
                site.name
            );
        };
        let (first, stride) = (self.argument(site, U32)?, self.argument(site, U32)?);
        let layout = self.count_argument(site, "the layout")?;
        require!(self, layout < 2, site.span, "the layout of a matrix is by row or by column");
        let start = self.b.expect_element(place, first);
        let (memory, target) = (
            MatrixMemory { start, stride, column_major: layout == 1 },
            Term::place(element, start, Rights { grows: false, ..rights }, array.span),
        );
        if site.name == "coopMatStore" {
            let matrix = self.writable(target).and_then(|()| self.read(matrix))?;
            self.b.emit(CooperativeStore { matrix, memory });
        } else {
            let ty = self.readable(target).map(|()| self.lower(matrix.ty))?;
            let loaded = self.b.emit(CooperativeLoad { ty, memory });
            self.assign(matrix, Term::value(matrix.ty, loaded, site.span))?;
        }
        Ok(Term::void(site.span))
    }

    pub(super) fn cooperative_product(&mut self, site: &mut Site) -> Checked<Term> {
        let terms =
            [self.next_argument(site)?, self.next_argument(site)?, self.next_argument(site)?];
        let flags = if site.remaining() > 0 {
            self.count_argument(site, "the operands of a product")?
        } else {
            0
        };
        let [Some(a), Some(b), Some(c)] = terms.map(|term| self.cooperative(term.ty)) else {
            return fail!(self, site.span, "`coopMatMulAdd` takes three cooperative matrices");
        };
        let saturates = flags & SATURATING != 0 && c.scalar.is_integer();
        CooperativeMulAdd::check([a, b, c]).map_err(|message| self.error(site.span, message))?;
        let (left, right, addend) =
            (self.read(terms[0])?, self.read(terms[1])?, self.read(terms[2])?);
        Ok(Term::value(
            terms[2].ty,
            self.b.emit(CooperativeMulAdd { left, right, addend, saturates }),
            site.span,
        ))
    }
}
