//! The integer expressions of `#if` and `#line`, in C's 64-bit arithmetic.

use super::Preprocessor;
use crate::ast::BinaryOp;
use crate::lex::{Kind, Token};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::literal::{self, Number};
use crate::symbol::sym;
use crate::{Language, Symbol};

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), unsigned: false }
    }
}

struct Evaluator<'a, 'p> {
    preprocessor: &'a mut Preprocessor<'p>,
    /// Never empty: the [`Kind::End`] stays.
    tokens: &'a [Token],
    depth: usize,
}

impl Preprocessor<'_> {
    /// Takes one expression from the front of `tokens`, which end with a [`Kind::End`].
    pub(super) fn evaluate(&mut self, tokens: &mut &[Token]) -> Option<u64> {
        let mut evaluator = Evaluator { preprocessor: self, tokens, depth: 0 };
        let value = evaluator.ternary(true)?;
        *tokens = &tokens[tokens.len() - evaluator.tokens.len()..];
        Some(value.bits)
    }
}

// `live` is false in an operand that a short circuit skips, where only syntax is checked.
impl Evaluator<'_, '_> {
    fn next(&mut self) -> Token {
        let token = self.tokens[0];
        self.tokens = &self.tokens[usize::from(token.kind != Kind::End)..];
        token
    }

    fn eat(&mut self, text: Symbol) -> bool {
        self.tokens[0].text == text && self.next().text == text
    }

    fn expected<T>(&mut self, what: &str, found: Token) -> Option<T> {
        self.preprocessor.expected(what, found);
        None
    }

    fn expect(&mut self, text: Symbol, what: &str) -> Option<()> {
        if self.eat(text) { Some(()) } else { self.expected(what, self.tokens[0]) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        if self.depth == MAX_EXPRESSION_DEPTH {
            let message =
                format!("expressions nest deeper than the limit of {MAX_EXPRESSION_DEPTH}");
            self.preprocessor.stop(self.tokens[0].span, message);
            return None;
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    fn ternary(&mut self, live: bool) -> Option<Value> {
        let condition = self.binary(1, live)?;
        if !self.eat(sym::QUESTION) {
            return Some(condition);
        }
        let holds = condition.bits != 0;
        let then = self.nested(|this| this.ternary(live && holds))?;
        self.expect(sym::COLON, "`:`")?;
        let otherwise = self.nested(|this| this.ternary(live && !holds))?;
        let bits = if holds { then.bits } else { otherwise.bits };
        Some(Value { bits, unsigned: then.unsigned || otherwise.unsigned })
    }

    fn binary(&mut self, lowest: u8, live: bool) -> Option<Value> {
        let mut left = self.unary(live)?;
        while let Some((op, precedence)) = BinaryOp::infix(self.tokens[0].text)
            && precedence >= lowest
        {
            let operator = self.next();
            let decided = match op {
                BinaryOp::LogicalAnd => left.bits == 0,
                BinaryOp::LogicalOr => left.bits != 0,
                _ => false,
            };
            let right = self.binary(precedence + 1, live && !decided)?;
            if live && right.bits == 0 && matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
                self.preprocessor.error(operator.span, "division by zero in a directive");
                return None;
            }
            left = apply(op, left, right);
        }
        Some(left)
    }

    fn unary(&mut self, live: bool) -> Option<Value> {
        let token = self.next();
        match token.text {
            sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG => {
                let operand = self.nested(|this| this.unary(live))?;
                Some(match token.text {
                    sym::MINUS => Value { bits: operand.bits.wrapping_neg(), ..operand },
                    sym::TILDE => Value { bits: !operand.bits, ..operand },
                    sym::BANG => (operand.bits == 0).into(),
                    _ => operand,
                })
            }
            sym::OPEN_PAREN => {
                let value = self.nested(|this| this.ternary(live))?;
                self.expect(sym::CLOSE_PAREN, "`)`").map(|()| value)
            }
            sym::DEFINED => {
                let parenthesised = self.eat(sym::OPEN_PAREN);
                let name = self.next();
                if name.kind != Kind::Word {
                    return self.expected("the name of a macro", name);
                }
                if parenthesised {
                    self.expect(sym::CLOSE_PAREN, "`)`")?;
                }
                Some(self.preprocessor.macros.get(name.text).is_some().into())
            }
            _ => self.operand(token, live),
        }
    }

    fn operand(&mut self, token: Token, live: bool) -> Option<Value> {
        let text = self.preprocessor.text(token);
        let literal = match token.kind {
            Kind::Word if live && self.preprocessor.is_es() => {
                let message = format!("`{text}` is not a macro, which in GLSL ES is an error");
                self.preprocessor.error(token.span, message);
                return None;
            }
            Kind::Word => {
                if live && token.text == sym::TRUE {
                    let message = "`true` is not a macro, so in a directive it is 0";
                    self.preprocessor.diagnostics.warning(token.span, message);
                }
                return Some(false.into());
            }
            Kind::Character => literal::character(text),
            // HLSL's suffixes are C's.
            Kind::Number => match literal::number(text, Language::Hlsl) {
                Ok(Number::Int(literal)) => literal,
                _ => return self.expected("an integer", token),
            },
            _ => return self.expected("an expression", token),
        };
        let unsigned = literal.unsigned || i64::try_from(literal.value).is_err();
        Some(Value { bits: literal.value, unsigned })
    }
}

fn apply(op: BinaryOp, left: Value, right: Value) -> Value {
    let widen =
        |bits: u64, unsigned| if unsigned { i128::from(bits) } else { i128::from(bits as i64) };
    let unsigned = left.unsigned || right.unsigned;
    let (a, b) = (widen(left.bits, unsigned), widen(right.bits, unsigned));
    let shifted = |value: i128| Value { bits: value as u64, ..left };
    let result = match op {
        BinaryOp::LogicalOr => return (a != 0 || b != 0).into(),
        BinaryOp::LogicalXor => return ((a != 0) != (b != 0)).into(),
        BinaryOp::LogicalAnd => return (a != 0 && b != 0).into(),
        BinaryOp::Equal => return (a == b).into(),
        BinaryOp::NotEqual => return (a != b).into(),
        BinaryOp::Less => return (a < b).into(),
        BinaryOp::Greater => return (a > b).into(),
        BinaryOp::LessEqual => return (a <= b).into(),
        BinaryOp::GreaterEqual => return (a >= b).into(),
        BinaryOp::ShiftLeft => return shifted(a << right.bits.min(64)),
        BinaryOp::ShiftRight => {
            return shifted(widen(left.bits, left.unsigned) >> right.bits.min(64));
        }
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::BitAnd => a & b,
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b).unwrap_or(0),
        BinaryOp::Remainder => a.checked_rem(b).unwrap_or(0),
    };
    Value { bits: result as u64, unsigned }
}
