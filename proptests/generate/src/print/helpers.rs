//! Defines a one-line function for each operation that a language lacks.

use super::*;

impl Printer<'_> {
    /// A call of the helper for an operation. Its parameters are `p0`, `p1` and so on.
    pub(super) fn helper(&mut self, op: Op, result: Ty, args: &[&Expr]) -> String {
        let key = (op, result, args.iter().map(|arg| arg.ty).collect::<Vec<_>>());
        let verb = match op {
            Op::Digest => "digest",
            Op::Fill => "fill",
            Op::Wrap => "wrap",
            Op::Equal(_) => "compare",
            Op::Select(_) => "pick",
            Op::Cells(_) => "cells",
            Op::Length => "count",
            Op::Inverse => "invert",
            _ => "make",
        };
        let number = self.defined.iter().position(|known| *known == key).unwrap_or_else(|| {
            let number = self.defined.len();
            let passing = if result == Ty::Void { "inout " } else { "" };
            let parameters = (0..).zip(&key.2).map(|(at, &ty)| self.typed(ty, &format!("p{at}")));
            let (parameters, body) = (list(parameters), self.helper_body(op, result, &key.2));
            let result = self.ty(result);
            self.helpers +=
                &format!("{result} {verb}{number}({passing}{parameters}) {{ {body} }}\n");
            self.defined.push(key);
            number
        });
        format!("{verb}{number}({})", list(args.iter().map(|arg| self.expression(arg))))
    }

    fn helper_body(&mut self, op: Op, result: Ty, parameters: &[Ty]) -> String {
        let first = parameters.first().copied().unwrap_or(Ty::Void);
        let (count, part) = (self.types.count(result), self.types.part(result, 0));
        let value = match op {
            Op::Digest => {
                let steps = self.each_scalar(first, "", &|this, path, ty| {
                    format!("h = h * 33u + {}; ", this.word(ty, &format!("p0{path}")))
                });
                return format!("uint h = 0u; {steps}return h;");
            }
            Op::Fill => {
                let steps = self.each_scalar(result, "", &|this, path, ty| {
                    let mask = if ty == BOOL { 2 } else { 31 };
                    format!("r{path} = {}; ", this.cast(ty, &format!("(p0 += 7u) & {mask}u")))
                });
                return format!("{}; {steps}return r;", self.typed(result, "r"));
            }
            Op::Equal(operator) => {
                let steps = self.each_scalar(first, "", &|_, path, _| {
                    format!("same = same && p0{path} == p1{path}; ")
                });
                return format!("bool same = true; {steps}return same {operator} true;");
            }
            Op::Select(_) => return "if (p0) return p1; return p2;".into(),
            Op::Length => {
                let arrays = self.used(|home| home == Home::RuntimeArray);
                let name: String = arrays.iter().map(|&(id, _)| self.name(id)).collect();
                return format!("uint n, stride; {name}.GetDimensions(n, stride); return n;");
            }
            Op::Construct | Op::Flatten if self.hlsl => {
                let parts = list((0..parameters.len()).map(|at| format!("p{at}")));
                return format!("{} = {{ {parts} }}; return r;", self.typed(result, "r"));
            }
            Op::Cells(cells) => {
                let rows = self.types.part(first, 0).lanes() as u8;
                let cell = |lane: u32| {
                    let cell = cells[lane as usize];
                    format!("p0[{}][{}]", cell / rows, cell % rows)
                };
                if let [_, stored] = parameters {
                    let stores = (0..stored.lanes()).map(|n| format!("{} = p1[{n}];", cell(n)));
                    return stores.collect::<Vec<_>>().join(" ");
                }
                list((0..count).map(cell))
            }
            Op::Wrap => list((0..count).map(|at| self.wrapped(part, &format!("p0[{at}]")))),
            Op::Outer => list((0..count).map(|at| format!("p0 * p1[{at}]"))),
            Op::Resize => list((0..count * part.lanes()).map(|at| {
                match (first, at / part.lanes(), at % part.lanes()) {
                    (Ty::Matrix(c, r), i, j) if i < c && j < r => format!("p0[{i}][{j}]"),
                    (_, i, j) if i != j => "0.0".into(),
                    _ => if first.is_matrix() { "1.0" } else { "p0" }.into(),
                }
            })),
            Op::Inverse => {
                let cells =
                    list((0..count * count).map(|at| cofactor(count, at % count, at / count)));
                return format!("return {} / determinant(p0);", self.cast(result, &cells));
            }
            _ => {
                let mut sources = Vec::new();
                for (at, &ty) in parameters.iter().enumerate() {
                    self.scalar_paths(ty, format!("p{at}"), &mut sources);
                }
                return format!("return {};", self.rebuilt(result, &mut sources.iter().cycle()));
            }
        };
        format!("return {};", self.cast(result, &value))
    }

    fn step_into(&self, ty: Ty, path: &str, at: u32) -> String {
        match ty {
            Ty::Struct(_) => format!("{path}.{}", char::from(b'a' + at as u8)),
            Ty::Vector(..) => format!("{path}.{}", char::from(b"xyzw"[at as usize])),
            _ => format!("{path}[{at}]"),
        }
    }

    /// Statements for each scalar of a type, with loops over arrays and matrices.
    fn each_scalar(
        &mut self,
        ty: Ty,
        path: &str,
        statement: &impl Fn(&mut Self, &str, Ty) -> String,
    ) -> String {
        match ty {
            Ty::Vector(_, 1) => statement(self, path, ty),
            Ty::Array(_) | Ty::Matrix(..) => {
                let (k, count) = (format!("k{}", path.matches('[').count()), self.types.count(ty));
                let body =
                    self.each_scalar(self.types.part(ty, 0), &format!("{path}[{k}]"), statement);
                format!("for (int {k} = 0; {k} < {count}; {k}++) {{ {body}}} ")
            }
            _ => (0..)
                .zip(self.types.parts(ty))
                .map(|(at, part)| self.each_scalar(part, &self.step_into(ty, path, at), statement))
                .collect(),
        }
    }

    fn scalar_paths(&self, ty: Ty, path: String, paths: &mut Vec<(String, Ty)>) {
        if ty.is_scalar() {
            return paths.push((path, ty));
        }
        for (at, part) in (0..).zip(self.types.parts(ty)) {
            self.scalar_paths(part, self.step_into(ty, &path, at), paths);
        }
    }

    /// GLSL constructors that make a type from a run of scalars.
    fn rebuilt<'s>(
        &mut self,
        ty: Ty,
        sources: &mut impl Iterator<Item = &'s (String, Ty)>,
    ) -> String {
        let parts = match ty.is_scalar().then(|| sources.next()).flatten() {
            Some((path, source)) if *source == ty => return path.clone(),
            Some((path, _)) => path.clone(),
            None => list(self.types.parts(ty).map(|part| self.rebuilt(part, sources))),
        };
        self.cast(ty, &parts)
    }
}

/// A cofactor of the square HLSL matrix `p0`.
fn cofactor(size: u32, row: u32, column: u32) -> String {
    let others = |left_out| (0..size).filter(move |&at| at != left_out);
    let minor =
        list(others(row).flat_map(|i| others(column).map(move |j| format!("p0[{i}][{j}]"))));
    let sign = if (row + column) % 2 == 1 { "-" } else { "" };
    match size - 1 {
        1 => format!("{sign}{minor}"),
        n => format!("{sign}determinant(float{n}x{n}({minor}))"),
    }
}
