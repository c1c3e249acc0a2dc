//! Expressions and initialisers.

use nanoshade_diagnostics::Span;

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::ast::{
    ArraySize, BinaryOp, Expr, ExprId, ExprKind, List, Path, QualifiedType, Type, TypeId, TypeKind,
    UnaryOp,
};
use crate::lex::{Kind, describe};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::literal::{self, Number};
use crate::symbol::sym;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let first = self.assignment()?;
        let comma = self.peek();
        if comma.text != sym::COMMA {
            return Ok(first);
        }
        let start = self.operands.len();
        self.operands.push(first);
        while self.eat(sym::COMMA) {
            let operand = self.assignment()?;
            self.operands.push(operand);
        }
        let operands = self.finish_list(start);
        self.add(ExprKind::Sequence(operands), comma.span)
    }

    /// An expression with no comma at its top.
    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let left = self.binary(1)?;
        let operator = self.peek();
        let kind = if self.eat(sym::QUESTION) {
            let then = self.deeper(Self::expression)?;
            self.expect(sym::COLON)?;
            ExprKind::Ternary(left, then, self.deeper(Self::assignment)?)
        } else {
            let op = BinaryOp::compound(operator.text);
            if op.is_none() && operator.text != sym::ASSIGN {
                return Ok(left);
            }
            self.next();
            ExprKind::Assign(op, left, self.deeper(Self::assignment)?)
        };
        self.add(kind, operator.span)
    }

    /// Operators that bind at least as tightly as `lowest`.
    pub(super) fn binary(&mut self, lowest: u8) -> Parsed<ExprId> {
        let mut left = self.unary()?;
        while let Some((op, precedence)) = BinaryOp::infix(self.peek().text)
            && precedence >= lowest
            && !self.at_closing_angle()
        {
            let span = self.next().span;
            let right = self.binary(precedence + 1)?;
            left = self.add(ExprKind::Binary(op, left, right), span)?;
        }
        Ok(left)
    }

    pub(super) fn unary(&mut self) -> Parsed<ExprId> {
        let token = self.peek();
        let op = match token.text {
            sym::PLUS => UnaryOp::Plus,
            sym::MINUS => UnaryOp::Negate,
            sym::BANG => UnaryOp::Not,
            sym::TILDE => UnaryOp::BitNot,
            sym::INCREMENT => UnaryOp::PreIncrement,
            sym::DECREMENT => UnaryOp::PreDecrement,
            sym::OPEN_PAREN if self.hlsl() && self.at_cast() => return self.deeper(Self::cast),
            _ => return self.postfix(),
        };
        self.next();
        let operand = self.deeper(Self::unary)?;
        self.add(ExprKind::Unary(op, operand), token.span)
    }

    fn postfix(&mut self) -> Parsed<ExprId> {
        let mut operand = self.primary()?;
        loop {
            let mut span = self.peek().span;
            let kind = if self.eat(sym::OPEN_BRACKET) {
                let index = self.deeper(Self::expression)?;
                self.expect(sym::CLOSE_BRACKET)?;
                ExprKind::Index(operand, index)
            } else if self.eat(sym::DOT) {
                span = self.peek().span;
                self.selection(operand)?
            } else if self.hlsl()
                && self.at(sym::OPEN_PAREN)
                && let Some(name) = self.symbols.get("operator()")
            {
                ExprKind::Method {
                    object: operand,
                    name,
                    at: Default::default(),
                    arguments: self.arguments()?,
                }
            } else if self.eat(sym::INCREMENT) {
                ExprKind::Unary(UnaryOp::PostIncrement, operand)
            } else if self.eat(sym::DECREMENT) {
                ExprKind::Unary(UnaryOp::PostDecrement, operand)
            } else {
                return Ok(operand);
            };
            operand = self.add(kind, span)?;
        }
    }

    /// What follows a dot.
    fn selection(&mut self, object: ExprId) -> Parsed<ExprKind> {
        if self.hlsl() {
            self.eat(sym::TEMPLATE);
        }
        let name = if self.hlsl() && self.at(sym::OPERATOR) {
            self.operator_name()?
        } else {
            self.name("a field or a swizzle")?
        };
        if self.at_template_arguments(true) {
            self.arguments_of(name)?;
        }
        if !self.at(sym::OPEN_PAREN) {
            return Ok(ExprKind::Member(object, name.symbol));
        }
        Ok(ExprKind::Method {
            object,
            name: name.symbol,
            at: name.at,
            arguments: self.arguments()?,
        })
    }

    fn primary(&mut self) -> Parsed<ExprId> {
        let token = self.peek();
        let kind = match token.kind {
            Kind::Number => self.number(),
            Kind::String => self.string(),
            Kind::Character => {
                self.next();
                ExprKind::Int(literal::character(self.text(token)))
            }
            _ if self.eat(sym::TRUE) => ExprKind::Bool(true),
            _ if self.eat(sym::FALSE) => ExprKind::Bool(false),
            _ if self.eat(sym::OPEN_PAREN) => {
                let inner = self.deeper(Self::expression)?;
                return self.expect(sym::CLOSE_PAREN).map(|()| inner);
            }
            _ if self.hlsl() && self.at_effect_expression() => return self.effect_expression(),
            _ if self.hlsl()
                && let Some(size) = self.size_of() =>
            {
                size?
            }
            _ if self.hlsl() && self.at_spelled_out_type() || self.at_glsl_type() => {
                ExprKind::Construct(self.type_operand()?, self.arguments()?)
            }
            _ => {
                let path = self.path("an expression")?;
                if self.at_template_arguments(false) {
                    self.arguments_of(self.name_at(self.position - 1))?;
                }
                match self.peek().text {
                    sym::OPEN_PAREN => ExprKind::Call(path, self.arguments()?),
                    sym::OPEN_BRACKET
                        if !self.hlsl() && self.words.get(token).meaning != Meaning::Value =>
                    {
                        return self.array_constructor(path, token.span);
                    }
                    _ => ExprKind::Name(path),
                }
            }
        };
        self.add(kind, token.span)
    }

    /// GLSL's `name[2](a, b)`. With no arguments it is an index into a built-in array.
    fn array_constructor(&mut self, path: Path, span: Span) -> Parsed<ExprId> {
        let (arrays, height) = self.measured(Self::array_sizes)?;
        if self.at(sym::OPEN_PAREN) {
            let ty = Type { kind: TypeKind::Named(path, Vec::new()), span, arrays };
            let ty = self.add_type(QualifiedType { qualifiers: Vec::new(), ty }, height);
            let arguments = self.arguments()?;
            return self.add(ExprKind::Construct(ty, arguments), span);
        }
        let mut base = self.add(ExprKind::Name(path), span)?;
        for ArraySize { size, span } in arrays {
            let Some(index) = size else { return self.fail(span, "an index is missing here") };
            base = self.add(ExprKind::Index(base, index), span)?;
        }
        Ok(base)
    }

    fn number(&mut self) -> ExprKind {
        let token = self.next();
        match literal::number(self.text(token), self.language) {
            Ok(Number::Int(literal)) => ExprKind::Int(literal),
            Ok(Number::Float(literal)) => ExprKind::Float(literal),
            Err(fault) => {
                let number = describe(token, &self.symbols, "file");
                self.report(token.span, format!("the number {number} {fault}"));
                ExprKind::Error
            }
        }
    }

    fn string(&mut self) -> ExprKind {
        let mut joined = String::new();
        while self.peek().kind == Kind::String {
            let token = self.next();
            let quoted = self.text(token);
            joined += &quoted[1..quoted.len() - 1];
        }
        ExprKind::String(self.symbols.intern(&joined))
    }

    /// `(a, b)`
    pub(super) fn arguments(&mut self) -> Parsed<List<ExprId>> {
        self.expect(sym::OPEN_PAREN)?;
        if self.at(sym::VOID) && self.ahead(1).text == sym::CLOSE_PAREN {
            self.next();
        }
        let start = self.operands.len();
        while !self.eat(sym::CLOSE_PAREN) {
            if self.operands.len() > start && !self.eat(sym::COMMA) {
                return self.expected("`,` or `)`");
            }
            let argument = self.deeper(Self::assignment)?;
            self.operands.push(argument);
        }
        Ok(self.finish_list(start))
    }

    pub(super) fn initializer(&mut self) -> Parsed<ExprId> {
        if self.at(sym::OPEN_BRACE) {
            self.braced_list(Self::initializer)
        } else {
            self.assignment()
        }
    }

    /// `{a, b,}`
    pub(super) fn braced_list(
        &mut self,
        element: fn(&mut Self) -> Parsed<ExprId>,
    ) -> Parsed<ExprId> {
        let span = self.next().span;
        let start = self.operands.len();
        while !self.eat(sym::CLOSE_BRACE) {
            let element = self.deeper(element)?;
            self.operands.push(element);
            if !self.eat(sym::COMMA) && !self.at(sym::CLOSE_BRACE) {
                return self.expected("`,` or `}`");
            }
        }
        let elements = self.finish_list(start);
        self.add(ExprKind::List(elements), span)
    }

    fn finish_list(&mut self, start: usize) -> List<ExprId> {
        List::append(&mut self.arenas.operands, self.operands.drain(start..))
    }

    /// Parses one level further into an expression.
    pub(super) fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.expression_depth == MAX_EXPRESSION_DEPTH {
            return self.too_deep();
        }
        self.expression_depth += 1;
        let result = parse(self);
        self.expression_depth -= 1;
        result
    }

    fn too_deep<T>(&mut self) -> Parsed<T> {
        self.stop(format!("expressions nest deeper than the limit of {MAX_EXPRESSION_DEPTH}"))
    }

    /// Parses, and also gives the height of the tallest expression inside.
    pub(super) fn measured<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(T, u16)> {
        let outer = std::mem::take(&mut self.tallest);
        let result = self.deeper(parse)?;
        let height = self.tallest;
        self.tallest = outer.max(height);
        Ok((result, height))
    }

    /// A type inside an expression.
    pub(super) fn type_operand(&mut self) -> Parsed<TypeId> {
        let (ty, height) = self.measured(|this| {
            let mut ty = this.qualified_type()?;
            ty.ty.arrays.extend(this.array_sizes()?);
            Ok(ty)
        })?;
        Ok(self.add_type(ty, height))
    }

    fn add_type(&mut self, ty: QualifiedType, height: u16) -> TypeId {
        self.arenas.types.push(ty);
        self.type_heights.push(height);
        TypeId(self.arenas.types.len() as u32 - 1)
    }

    /// Adds an expression, unless walking it would recurse too deep. Loops here build trees such
    /// as `a.x.x.x`, so the parser's own depth does not show that.
    #[inline]
    pub(super) fn add(&mut self, kind: ExprKind, span: Span) -> Parsed<ExprId> {
        let height = self.height(kind);
        if usize::from(height) > MAX_EXPRESSION_DEPTH {
            return self.too_deep();
        }
        self.tallest = self.tallest.max(height);
        self.heights.push(height);
        self.arenas.exprs.push(Expr { kind, span });
        Ok(ExprId(self.arenas.exprs.len() as u32 - 1))
    }

    fn height(&self, kind: ExprKind) -> u16 {
        let of = |id: ExprId| self.heights[id.0 as usize];
        let of_type = |id: TypeId| self.type_heights[id.0 as usize];
        let of_list = |list: List<ExprId>| {
            list.within(&self.arenas.operands).iter().copied().map(of).max().unwrap_or(0)
        };
        let of_arguments = |at| self.argument_heights.get(&at).copied().unwrap_or(0);
        let tallest_operand = match kind {
            ExprKind::Name(path) if self.argument_heights.contains_key(&path.at) => {
                of_arguments(path.at)
            }
            ExprKind::Error
            | ExprKind::Name(_)
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::String(_) => return 0,
            ExprKind::Binary(_, a, b) => {
                let chained = matches!(self.arenas.exprs[a.0 as usize].kind, ExprKind::Binary(..));
                (of(a) - u16::from(chained)).max(of(b))
            }
            ExprKind::Unary(_, a)
            | ExprKind::Member(a, _)
            | ExprKind::Compile(_, a)
            | ExprKind::SizeOfValue(a) => of(a),
            ExprKind::SizeOfType(ty) => of_type(ty),
            ExprKind::Assign(_, a, b) | ExprKind::Index(a, b) => of(a).max(of(b)),
            ExprKind::Ternary(a, b, c) => of(a).max(of(b)).max(of(c)),
            ExprKind::Sequence(list) | ExprKind::List(list) => of_list(list),
            ExprKind::Call(path, list) => of_list(list).max(of_arguments(path.at)),
            ExprKind::Method { object, at, arguments, .. } => {
                of(object).max(of_list(arguments)).max(of_arguments(at))
            }
            ExprKind::Construct(ty, list) => of_type(ty).max(of_list(list)),
            ExprKind::Cast(ty, a) => of_type(ty).max(of(a)),
            ExprKind::States(states) => {
                let states = states.within(&self.arenas.states).iter();
                states.map(|x| of(x.value).max(x.index.map_or(0, of))).max().unwrap_or(0)
            }
        };
        tallest_operand + 1
    }
}
