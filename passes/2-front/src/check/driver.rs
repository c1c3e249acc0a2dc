//! What both languages do to ask the driver for something.

use crate::internal::*;

/// What the text between quotes stands for.
fn unescaped(written: &str) -> String {
    let (mut text, mut rest) = (String::new(), written);
    while let Some((before, after)) = rest.split_once('\\') {
        let digits = |start: usize, radix, most| {
            after[start..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count()
        };
        let (letter, length) = match after.chars().next().unwrap_or('\\') {
            'x' => (
                u8::from_str_radix(&after[1..][..digits(1, 16, 2)], 16).map_or('x', char::from),
                1 + digits(1, 16, 2),
            ),
            '0'..='7' => (
                u8::from_str_radix(&after[..digits(0, 8, 3)], 8).map_or('?', char::from),
                digits(0, 8, 3),
            ),
            other => (
                "abtnvfr".find(other).map_or(other, |at| char::from(7 + at as u8)),
                other.len_utf8(),
            ),
        };
        text.extend(before.chars().chain([letter]));
        rest = after.get(length..).unwrap_or("");
    }
    text + rest
}

impl Checker<'_> {
    pub fn driver_operands(
        &mut self,
        site: &mut Site,
        types: &[Option<Numeric>],
    ) -> Checked<Box<[Value]>> {
        let operand = |ty: &Option<Numeric>| match ty {
            Some(ty) => self.argument(site, Type::vector(ty.scalar, ty.lanes)),
            None => match self
                .next_argument(site)
                .and_then(|scene| self.out_of_heap(scene, Type::Scene))?
            {
                scene @ Term { ty: Type::Scene, .. } => self.read(scene),
                other => {
                    fail!(self, other.span, "`{}` needs an acceleration structure here", site.name)
                }
            },
        };
        types.iter().map(operand).collect()
    }

    /// Does something to a ray query, and gives each vector of its answer.
    pub fn ask_query(
        &mut self,
        op: QueryOp,
        query: Place,
        operands: Box<[Value]>,
        committed: bool,
    ) -> Values {
        let columns = op.signature().columns;
        let ask = |column| {
            self.b.emit(RayQuery {
                op,
                query,
                operands: operands.clone(),
                committed,
                column: (columns > 1).then_some(column),
            })
        };
        (0..columns).flat_map(ask).collect()
    }

    /// The term for an answer: nothing, a scalar or a vector, or a matrix of such vectors.
    pub fn answer_term(&mut self, parts: Values, span: Span) -> Term {
        match parts[..] {
            [] => Term::void(span),
            [only] => self.numeric_term(only, span),
            _ => {
                let ty = Number::new(F32, Shape::Matrix(parts.len() as u8, 3)).into();
                Term::value(ty, self.assemble(ty, parts), span)
            }
        }
    }

    /// `debugPrintfEXT("format", values)`, or `printf`.
    pub fn print(&mut self, arguments: &[ExprId], span: Span) -> Checked<Term> {
        let Some(ExprKind::String(format)) = arguments.first().map(|&first| self.unit[first].kind)
        else {
            return fail!(self, span, "the first argument must be a string");
        };
        let values = self.all(&arguments[1..], |this, &argument| {
            let term = this.rvalue(argument)?;
            let is_printable = matches!(term.ty, Type::Reference(_))
                || term.ty.number().is_some_and(|number| !number.shape.is_matrix());
            require!(this, is_printable, term.span, "a `{}` cannot be printed", this.show(term.ty));
            let value = this.read(term)?;
            Ok(if term.ty.number().is_some() { value } else { this.b.repack(U64, value) })
        })?;
        self.b.span = span;
        self.b
            .emit(Print { format: unescaped(self.text(format)).into(), arguments: values.into() });
        Ok(Term::void(span))
    }
}
