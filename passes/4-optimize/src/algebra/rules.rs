//! The algebraic rules. `x` and `y` are made of one of the row's scalars, and `c` of bools.
//! A number is that constant in every lane of `x`'s type. Operands that commute match in either order.

use super::{Pattern, Rule};
use nanoshade_ir::Op;
use nanoshade_ir::scalar_sets::*;

macro_rules! pattern {
    (x) => { Pattern::Variable(0) };
    (y) => { Pattern::Variable(1) };
    (c) => { Pattern::Variable(2) };
    (true) => { Pattern::Truth(true) };
    (false) => { Pattern::Truth(false) };
    ($number:literal) => { Pattern::Number($number as f32) };
    ([$number:literal]) => { Pattern::Number($number as f32) };
    ((Select $($operand:tt)*)) => { Pattern::Select(&[$(pattern!($operand)),*]) };
    (($op:ident $($operand:tt)*)) => { Pattern::Math(Op::$op, &[$(pattern!($operand)),*]) };
}

macro_rules! rules {
    ($($kind:ident $scalars:ident: $from:tt => $to:tt;)*) => {
        pub const RULES: &[Rule] = &[$(Rule { is_exact: rules!($kind), scalars: $scalars, from: pattern!($from), to: pattern!($to) }),*];
    };
    (exact) => { true };
    (inexact) => { false };
}

rules! {
    exact INTEGER: (Add x 0) => x;
    inexact FLOAT: (Add x 0) => x;
    exact NUMBER: (Add x (Neg y)) => (Sub x y);
    exact INTEGER: (Add (Sub x y) y) => x;
    exact NUMBER: (Sub x 0) => x;
    exact INTEGER: (Sub 0 x) => (Neg x);
    inexact FLOAT: (Sub 0 x) => (Neg x);
    exact INTEGER: (Sub x x) => 0;
    inexact FLOAT: (Sub x x) => 0;
    exact NUMBER: (Sub x (Neg y)) => (Add x y);
    exact INTEGER: (Sub (Add x y) y) => x;
    exact NUMBER: (Neg (Neg x)) => x;
    exact INTEGER: (Neg (Sub x y)) => (Sub y x);
    inexact FLOAT: (Neg (Sub x y)) => (Sub y x);

    exact NUMBER: (Mul x 1) => x;
    exact SIGNED: (Mul x [-1]) => (Neg x);
    exact INTEGER: (Mul x 0) => 0;
    inexact FLOAT: (Mul x 0) => 0;
    exact NUMBER: (Mul (Neg x) (Neg y)) => (Mul x y);
    exact NUMBER: (Div x 1) => x;
    exact INTEGER: (Rem x 1) => 0;
    inexact FLOAT: (Div 1 (Sqrt x)) => (InverseSqrt x);
    inexact FLOAT: (Mul x (Div 1 y)) => (Div x y);
    inexact FLOAT: (Pow x 1) => x;
    inexact FLOAT: (Pow x 2) => (Mul x x);
    inexact FLOAT: (Mix x y 0) => x;
    inexact FLOAT: (Mix x y 1) => y;
    inexact FLOAT: (Clamp x 0 1) => (Saturate x);
    inexact FLOAT: (NClamp x 0 1) => (Saturate x);
    inexact FLOAT: (Normalize (Normalize x)) => (Normalize x);

    exact SIGNED: (Abs (Abs x)) => (Abs x);
    exact SIGNED: (Abs (Neg x)) => (Abs x);
    exact FLOAT: (Saturate (Saturate x)) => (Saturate x);
    exact FLOAT: (Floor (Floor x)) => (Floor x);
    exact NUMBER: (Min x x) => x;
    exact NUMBER: (Max x x) => x;
    exact FLOAT: (NMin x x) => x;
    exact FLOAT: (NMax x x) => x;

    exact BITS: (Not (Not x)) => x;
    exact BITS: (And x x) => x;
    exact BITS: (And x 0) => 0;
    exact BITS: (And (And x y) y) => (And x y);
    exact BOOL: (And x true) => x;
    exact BITS: (Or x x) => x;
    exact BITS: (Or x 0) => x;
    exact BOOL: (Or x true) => true;
    exact BITS: (Xor x x) => 0;
    exact BITS: (Xor x 0) => x;
    exact INTEGER: (Shl x 0) => x;
    exact INTEGER: (Shr x 0) => x;

    exact BITS: (Eq x x) => true;
    exact BITS: (Ne x x) => false;
    exact BOOL: (Eq x true) => x;
    exact BOOL: (Ne x false) => x;
    exact ANY: (Not (Eq x y)) => (Ne x y);
    exact ANY: (Not (Ne x y)) => (Eq x y);
    exact INTEGER: (Not (Lt x y)) => (Ge x y);
    exact INTEGER: (Not (Le x y)) => (Gt x y);
    exact INTEGER: (Not (Gt x y)) => (Le x y);
    exact INTEGER: (Not (Ge x y)) => (Lt x y);

    exact ANY: (Select true x y) => x;
    exact ANY: (Select false x y) => y;
    exact ANY: (Select c x x) => x;
    exact ANY: (Select (Not c) x y) => (Select c y x);
    exact BOOL: (Select x true false) => x;
    exact BOOL: (Select x false true) => (Not x);
}
