//! Prints expressions.

use super::*;

fn literal(ty: Ty, bits: u32) -> String {
    match ty {
        BOOL => (bits != 0).to_string(),
        INT => (bits as i32).to_string(),
        UINT => format!("{bits}u"),
        _ => format!("{:?}", f32::from_bits(bits)),
    }
}

impl Printer<'_> {
    /// An expression, in parentheses unless it binds tightly.
    pub(super) fn operand(&mut self, value: &Expr) -> String {
        let text = self.expression(value);
        let mut depth = 0;
        let loose = text.starts_with('(') && !value.op.is_access()
            || text.bytes().any(|byte| {
                depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
                depth == 0 && b" +-!~".contains(&byte)
            });
        if loose { format!("({text})") } else { text }
    }

    pub(super) fn arguments(&mut self, values: &[Expr]) -> String {
        list(values.iter().map(|value| self.expression(value)))
    }

    /// The operand of a conversion that this language can leave unsaid.
    fn unsaid<'e>(&self, value: &'e Expr) -> Option<&'e Expr> {
        let from = value.args.first().filter(|_| value.op == Op::Convert { implicit: true })?;
        let widens =
            matches!((from.ty.scalar()?, value.ty.scalar()?), (Int, Uint) | (Int | Uint, Float));
        (self.hlsl || widens && from.ty.lanes() == value.ty.lanes()).then_some(from)
    }

    /// An expression in a position that converts to its type.
    pub(super) fn converted(&mut self, value: &Expr) -> String {
        self.expression(self.unsaid(value).unwrap_or(value))
    }

    pub(super) fn initialiser(&mut self, value: &Expr) -> String {
        match value.op {
            Op::Construct if self.hlsl && value.ty.is_aggregate() => {
                let parts = value.args.iter().map(|part| match part.op {
                    Op::Construct => self.initialiser(part),
                    _ => self.expression(part),
                });
                format!("{{ {} }}", list(parts))
            }
            Op::Flatten if self.hlsl && value.args.len() > 1 => {
                format!("{{ {} }}", self.arguments(&value.args))
            }
            _ => self.converted(value),
        }
    }

    pub(super) fn cast(&mut self, ty: Ty, operand: &str) -> String {
        format!("{}({operand})", self.ty(ty))
    }

    pub(super) fn expression(&mut self, value: &Expr) -> String {
        let (ty, args, hlsl) = (value.ty, &value.args[..], self.hlsl);
        match value.op {
            Op::Literal(bits) => literal(ty, bits),
            Op::Variable(id) if hlsl => self.hlsl_variable(id),
            Op::Variable(id) => self.glsl_variable(id, None),
            Op::Field(at) => format!("{}.{}", self.operand(&args[0]), char::from(b'a' + at as u8)),
            Op::Index { direct } => self.index(&args[0], &args[1], direct),
            Op::Swizzle(lanes) => {
                let letters = lanes[..ty.lanes() as usize].iter().map(|&n| b"xyzw"[usize::from(n)]);
                format!(
                    "{}.{}",
                    self.operand(&args[0]),
                    letters.map(char::from).collect::<String>()
                )
            }
            Op::Cells(cells) if hlsl => {
                let (rows, base) = (self.types.part(args[0].ty, 0).lanes() as u8, cells[0] % 2);
                let names = cells[..ty.lanes() as usize].iter().map(|cell| {
                    let prefix = if base == 0 { "_m" } else { "_" };
                    format!("{prefix}{}{}", cell / rows + base, cell % rows + base)
                });
                format!("{}.{}", self.operand(&args[0]), names.collect::<String>())
            }
            Op::Construct if !(hlsl && ty.is_aggregate()) => self.applied_type(ty, args),
            Op::Convert { .. } | Op::Flatten if hlsl && args.len() == 1 => {
                format!("({}){}", self.ty(ty), self.operand(&args[0]))
            }
            Op::Convert { .. } | Op::Resize if !hlsl => self.applied_type(ty, args),
            Op::Wrap if !ty.is_matrix() => {
                let operand = self.expression(&args[0]);
                self.wrapped(ty, &operand)
            }
            Op::Digest if args[0].ty.is_scalar() => {
                let operand = self.operand(&args[0]);
                self.word(args[0].ty, &operand)
            }
            Op::Length if self.is_runtime_array(&args[0]) && hlsl => self.helper(value.op, ty, &[]),
            Op::Length if hlsl => self.types.count(args[0].ty).to_string(),
            Op::Length => self.operand(&args[0]) + ".length()",
            Op::Prefix("!") if !hlsl && ty != BOOL => self.applied("not", args),
            Op::Prefix(operator) => format!("{operator}{}", self.operand(&args[0])),
            Op::Infix(operator) => self.infix(operator, &args[0], &args[1]),
            Op::Compare(operator) if !hlsl && ty != BOOL => {
                let name = match operator {
                    "<" => "lessThan",
                    "<=" => "lessThanEqual",
                    ">" => "greaterThan",
                    ">=" => "greaterThanEqual",
                    "==" => "equal",
                    _ => "notEqual",
                };
                self.applied(name, args)
            }
            Op::Equal(operator) if hlsl && !args[0].ty.is_aggregate() => {
                let reduction = if operator == "==" { "all" } else { "any" };
                format!("{reduction}({})", self.binary(operator, args))
            }
            Op::Equal(operator) if !hlsl => self.binary(operator, args),
            Op::Logic(operator, Evaluation::Eager) if !hlsl => {
                let reduction = if operator == "&&" { "all" } else { "any" };
                format!("{reduction}({})", self.applied("bvec2", args))
            }
            Op::Compare(operator) | Op::Logic(operator, _) => self.binary(operator, args),
            Op::Product if hlsl => self.product(&args[0], &args[1]),
            Op::Product => self.binary("*", args),
            Op::Outer if !hlsl => self.applied("outerProduct", args),
            Op::Inverse if !hlsl => self.applied("inverse", args),
            Op::Select(Evaluation::Eager) if !hlsl => {
                format!("mix({})", list(args.iter().rev().map(|arg| self.expression(arg))))
            }
            Op::Select(_) if !(hlsl && ty.is_aggregate()) => {
                format!("{} ? {}", self.operand(&args[0]), self.binary(":", &args[1..]))
            }
            Op::BuiltIn(glsl, other) => self.applied(if hlsl { other } else { glsl }, args),
            Op::Call(id) => format!("f{id}({})", list(args.iter().map(|arg| self.converted(arg)))),
            Op::Assign(operator) => self.assignment(operator, &args[0], &args[1]),
            Op::AssignProduct if hlsl => {
                format!("{} = {}", self.expression(&args[0]), self.product(&args[0], &args[1]))
            }
            Op::AssignProduct => self.binary("*=", args),
            Op::Step { operator, prefix: true } => format!("{operator}{}", self.operand(&args[0])),
            Op::Step { operator, prefix: false } => self.operand(&args[0]) + operator,
            Op::Atomic(name) => {
                let prefix = if hlsl { "Interlocked" } else { "atomic" };
                self.applied(&format!("{prefix}{name}"), args)
            }
            op => self.helper(op, ty, &args.iter().collect::<Vec<_>>()),
        }
    }

    fn is_runtime_array(&self, value: &Expr) -> bool {
        value.root().is_some_and(|id| self.program.variables[id].home == Home::RuntimeArray)
    }

    fn applied(&mut self, name: &str, args: &[Expr]) -> String {
        format!("{name}({})", self.arguments(args))
    }

    fn applied_type(&mut self, ty: Ty, args: &[Expr]) -> String {
        let name = self.ty(ty);
        self.applied(&name, args)
    }

    fn binary(&mut self, operator: &str, args: &[Expr]) -> String {
        format!("{} {operator} {}", self.operand(&args[0]), self.operand(&args[1]))
    }

    fn product(&mut self, left: &Expr, right: &Expr) -> String {
        format!("mul({}, {})", self.expression(right), self.expression(left))
    }

    pub(super) fn wrapped(&mut self, ty: Ty, operand: &str) -> String {
        let whole = self.cast(ty.of(Int), operand);
        self.cast(ty, &format!("{whole} & 31"))
    }

    /// A scalar as a `uint`. Adding a half hides the sign of a zero, which an optimiser may change.
    pub(super) fn word(&mut self, ty: Ty, operand: &str) -> String {
        match ty {
            UINT => operand.into(),
            FLOAT if self.hlsl => format!("asuint({operand} + 0.5)"),
            FLOAT => format!("floatBitsToUint({operand} + 0.5)"),
            _ => format!("uint({operand})"),
        }
    }

    fn index(&mut self, base: &Expr, index: &Expr, direct: bool) -> String {
        let count = self.types.count(base.ty);
        let suffix = if index.ty == UINT { "u" } else { "" };
        let index = match index.op {
            Op::Literal(bits) => (bits % count).to_string(),
            Op::Variable(_) if direct => self.expression(index),
            _ if count.is_power_of_two() => {
                format!("{} & {}{suffix}", self.operand(index), count - 1)
            }
            _ if index.ty == UINT => format!("{} % {count}u", self.operand(index)),
            _ => format!("({} & 255) % {count}", self.operand(index)),
        };
        match base.op {
            Op::Variable(id) if !self.hlsl => self.glsl_variable(id, Some(&index)),
            _ => format!("{}[{index}]", self.operand(base)),
        }
    }

    /// A right operand, kept in the range where an operator is defined.
    fn guarded(&mut self, operator: &str, right: &Expr) -> String {
        let suffix = if right.ty.scalar() == Some(Uint) { "u" } else { "" };
        match (operator, right.op) {
            ("<<" | ">>", Op::Literal(bits)) => literal(right.ty, bits & 7),
            ("<<" | ">>", _) => format!("({} & 7{suffix})", self.operand(right)),
            ("/" | "%", Op::Literal(bits)) if right.ty != FLOAT => literal(right.ty, bits % 8 + 1),
            ("/" | "%", _) if right.ty.is_integer() => {
                format!("(({} & 7{suffix}) + 1{suffix})", self.operand(right))
            }
            _ => self.operand(right),
        }
    }

    fn infix(&mut self, operator: &str, left: &Expr, right: &Expr) -> String {
        if !self.hlsl && operator == "*" && left.ty.is_matrix() && right.ty.is_matrix() {
            return format!(
                "matrixCompMult({}, {})",
                self.expression(left),
                self.expression(right)
            );
        }
        let promoted = |from: &&Expr| {
            from.ty == left.ty.of(Int) && left.ty == left.ty.of(Float) && operator != "/"
        };
        let right = self.unsaid(right).filter(promoted).unwrap_or(right);
        let mut first = self.operand(left);
        if matches!(operator, "/" | "%") && left.ty.scalar() == Some(Int) {
            first = format!("({first} & 65535)");
        }
        format!("{first} {operator} {}", self.guarded(operator, right))
    }

    fn assignment(&mut self, operator: &'static str, place: &Expr, value: &Expr) -> String {
        match (operator, place.op) {
            (_, Op::Cells(_)) if !self.hlsl => {
                self.helper(place.op, Ty::Void, &[&place.args[0], value])
            }
            ("", _) => format!("{} = {}", self.expression(place), self.converted(value)),
            ("*", _) if !self.hlsl && value.ty.is_matrix() => {
                format!("{} = {}", self.expression(place), self.infix(operator, place, value))
            }
            _ => {
                format!("{} {operator}= {}", self.expression(place), self.guarded(operator, value))
            }
        }
    }
}
