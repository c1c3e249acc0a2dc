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
    exact INTEGERS: (Add x 0) => x;
    inexact FLOAT: (Add x 0) => x;
    exact NUMBERS: (Add x (Neg y)) => (Sub x y);
    exact INTEGERS: (Add (Sub x y) y) => x;
    exact NUMBERS: (Sub x 0) => x;
    exact INTEGERS: (Sub 0 x) => (Neg x);
    inexact FLOAT: (Sub 0 x) => (Neg x);
    exact INTEGERS: (Sub x x) => 0;
    inexact FLOAT: (Sub x x) => 0;
    exact NUMBERS: (Sub x (Neg y)) => (Add x y);
    exact INTEGERS: (Sub (Add x y) y) => x;
    exact NUMBERS: (Neg (Neg x)) => x;
    exact INTEGERS: (Neg (Sub x y)) => (Sub y x);
    inexact FLOAT: (Neg (Sub x y)) => (Sub y x);

    exact NUMBERS: (Mul x 1) => x;
    exact SIGNED_NUMBERS: (Mul x [-1]) => (Neg x);
    exact INTEGERS: (Mul x 0) => 0;
    inexact FLOAT: (Mul x 0) => 0;
    exact NUMBERS: (Mul (Neg x) (Neg y)) => (Mul x y);
    exact NUMBERS: (Div x 1) => x;
    exact INTEGERS: (Rem x 1) => 0;
    inexact FLOAT: (Div 1 (Sqrt x)) => (InverseSqrt x);
    inexact FLOAT: (Mul x (Div 1 y)) => (Div x y);
    inexact FLOAT: (Pow x 1) => x;
    inexact FLOAT: (Pow x 2) => (Mul x x);
    inexact FLOAT: (Mix x y 0) => x;
    inexact FLOAT: (Mix x y 1) => y;
    inexact FLOAT: (Clamp x 0 1) => (Saturate x);
    inexact FLOAT: (NClamp x 0 1) => (Saturate x);
    inexact FLOAT: (Normalize (Normalize x)) => (Normalize x);

    exact SIGNED_NUMBERS: (Abs (Abs x)) => (Abs x);
    exact SIGNED_NUMBERS: (Abs (Neg x)) => (Abs x);
    exact FLOATS: (Saturate (Saturate x)) => (Saturate x);
    exact FLOATS: (Floor (Floor x)) => (Floor x);
    exact NUMBERS: (Min x x) => x;
    exact NUMBERS: (Max x x) => x;
    exact FLOATS: (NMin x x) => x;
    exact FLOATS: (NMax x x) => x;

    exact LOGICAL: (Not (Not x)) => x;
    exact LOGICAL: (And x x) => x;
    exact LOGICAL: (And x 0) => 0;
    exact LOGICAL: (And (And x y) y) => (And x y);
    exact BOOL: (And x true) => x;
    exact LOGICAL: (Or x x) => x;
    exact LOGICAL: (Or x 0) => x;
    exact BOOL: (Or x true) => true;
    exact LOGICAL: (Xor x x) => 0;
    exact LOGICAL: (Xor x 0) => x;
    exact INTEGERS: (Shl x 0) => x;
    exact INTEGERS: (Shr x 0) => x;

    exact LOGICAL: (Eq x x) => true;
    exact LOGICAL: (Ne x x) => false;
    exact BOOL: (Eq x true) => x;
    exact BOOL: (Ne x false) => x;
    exact SCALARS: (Not (Eq x y)) => (Ne x y);
    exact SCALARS: (Not (Ne x y)) => (Eq x y);
    exact INTEGERS: (Not (Lt x y)) => (Ge x y);
    exact INTEGERS: (Not (Le x y)) => (Gt x y);
    exact INTEGERS: (Not (Gt x y)) => (Le x y);
    exact INTEGERS: (Not (Ge x y)) => (Lt x y);

    exact SCALARS: (Select true x y) => x;
    exact SCALARS: (Select false x y) => y;
    exact SCALARS: (Select c x x) => x;
    exact SCALARS: (Select (Not c) x y) => (Select c y x);
    exact BOOL: (Select x true false) => x;
    exact BOOL: (Select x false true) => (Not x);
}
