//! The rules on instructions of shader models 4 and 5. The first that fits is applied.
//!
//! | name | stands for |
//! | --- | --- |
//! | `x`, `y`, `z`, `w` | any operand |
//! | `c`, `d` | a `bool` |
//! | `i`, `j` | a constant, and `n` one that is a power of two |
//! | `k`, `l` | a float constant of moderate size, and `p` one that is a power of two |
//! | `m` | a product that nothing else needs, perhaps under some `mad`s |
//!
//! Nothing else may need an instruction in round brackets, only sums one in braces, and anything one in
//! square brackets. Operands that commute match in either order. A shift left by a constant matches as `Imul`.

use super::patterns::{Kind, Pattern, Rule, Sharing};
use crate::terms::Opcode;
use nanoshade_register_ir::{AluOp, AluOp5};

macro_rules! pattern {
    (x) => { Pattern::Variable(0, Kind::Any) };
    (y) => { Pattern::Variable(1, Kind::Any) };
    (z) => { Pattern::Variable(2, Kind::Any) };
    (w) => { Pattern::Variable(3, Kind::Any) };
    (c) => { Pattern::Variable(3, Kind::Bool) };
    (d) => { Pattern::Variable(4, Kind::Bool) };
    (m) => { Pattern::Variable(4, Kind::Product) };
    (undefined) => { Pattern::Variable(4, Kind::Undefined) };
    (i) => { Pattern::Variable(4, Kind::Constant) };
    (j) => { Pattern::Variable(5, Kind::Constant) };
    (n) => { Pattern::Variable(6, Kind::IntegerPower) };
    (k) => { Pattern::Variable(4, Kind::Moderate) };
    (l) => { Pattern::Variable(5, Kind::Moderate) };
    (p) => { Pattern::Variable(6, Kind::FloatPower) };
    (ones) => { Pattern::Word(u32::MAX) };
    (0) => { Pattern::Word(0) };
    (1) => { Pattern::Word(1) };
    ($float:literal) => { Pattern::Word(f32::to_bits($float)) };
    ((Saturate $inner:tt)) => { Pattern::Saturated(&pattern!($inner)) };
    ((Log2 $inner:tt)) => { Pattern::Instruction(Opcode::Five(AluOp5::FirstbitLo), Sharing::Nobody, &[pattern!($inner)]) };
    (($($all:tt)*)) => { pattern!(@Nobody $($all)*) };
    ({$($all:tt)*}) => { pattern!(@Sums $($all)*) };
    ([$($all:tt)*]) => { pattern!(@Anybody $($all)*) };
    (@$sharing:ident $op:ident $($operand:tt)*) => {
        Pattern::Instruction(Opcode::Four(AluOp::$op), Sharing::$sharing, &[$(pattern!($operand)),*])
    };
}

macro_rules! flag {
    (exact) => {
        true
    };
    (inexact) => {
        false
    };
    (fusing) => {
        true
    };
    () => {
        false
    };
}

macro_rules! rules {
    ($($kind:ident $($when:ident)?: $from:tt => $to:tt;)*) => {
        pub const RULES: &[Rule] = &[$(Rule {
            is_exact: flag!($kind),
            fuses: flag!($($when)?),
            from: pattern!($from),
            to: pattern!($to),
        }),*];
    };
}

rules! {
    exact: (Mul x 1.0) => x;
    inexact: (Mul x 0) => 0;
    inexact: (Add x 0) => x;
    inexact: (Div x k) => (Mul x (Div 1.0 k));
    inexact: (Div 1.0 [Sqrt x]) => (Rsq x);
    inexact: (Mul x (Div 1.0 y)) => (Div x y);
    inexact: (Mul [Mul x k] l) => (Mul x (Mul k l));
    inexact: (Mul (Div k x) l) => (Div (Mul k l) x);
    inexact: (Mul (Mul (Mul x k) y) l) => (Mul (Mul x y) (Mul k l));
    inexact: (Add (Add x k) l) => (Add x (Add k l));
    // By any other factor, a difference that was exactly zero might not stay so.
    inexact: (Mul (Add x k) p) => (Add (Mul x p) (Mul k p));
    inexact: (Min (Max x 0) 1.0) => (Saturate x);
    inexact: (Exp (Mul (Log x) 0.5)) => (Sqrt x);
    inexact: (Exp (Mul [Log x] 2.0)) => (Mul x x);
    inexact: (Exp (Mul [Log x] 3.0)) => (Mul (Mul x x) x);
    inexact: (Exp (Mul [Log x] 4.0)) => (Mul (Mul x x) (Mul x x));
    inexact: (Exp (Mul (Log x) 5.0)) => (Mul (Mul (Mul x x) (Mul x x)) x);

    inexact: (Mul x [And c 1.0]) => (Movc c x 0);
    inexact: (Mul x [Movc y 1.0 0]) => (Movc y x 0);
    inexact: (Mul x [Movc y 0 1.0]) => (Movc y 0 x);
    inexact: (Movc [Ge x 0] x 0) => (Max x 0);
    inexact: (Movc [Lt x 0] 0 x) => (Max x 0);
    exact: (Itof [And c i]) => (And c (Itof i));
    exact: (Utof [And c i]) => (And c (Utof i));
    exact: (Ne [And c 1.0] 0) => c;
    exact: (Ine [And c 1] 0) => c;
    exact: (Ieq (And c 1) 0) => (Not c);
    exact: (Iadd x (And c 1)) => (Iadd x (Ineg c));

    exact: (Movc ones x y) => x;
    exact: (Movc 0 x y) => y;
    exact: (Movc x y y) => y;
    exact: (Movc x y undefined) => y;
    exact: (Movc x undefined y) => y;
    exact: (Movc c ones 0) => c;
    exact: (Movc c 0 ones) => (Not c);
    exact: (Movc [Not c] x y) => (Movc c y x);
    exact: (Movc [Ine x 0] y z) => (Movc x y z);
    exact: (Movc [Ieq x 0] y z) => (Movc x z y);
    exact: (Movc x [Movc x y z] w) => (Movc x y w);
    exact: (Movc x y [Movc x z w]) => (Movc x y w);
    exact: (Movc c d 0) => (And c d);
    exact: (Movc c ones d) => (Or c d);
    exact: (Not [Not x]) => x;
    exact: (Not (Ieq x y)) => (Ine x y);
    exact: (Not (Ine x y)) => (Ieq x y);
    exact: (Not (Ilt x y)) => (Ige x y);
    exact: (Not (Ige x y)) => (Ilt x y);
    exact: (Not (Ult x y)) => (Uge x y);
    exact: (Not (Uge x y)) => (Ult x y);
    exact: (And (Not x) (Not y)) => (Not (Or x y));
    exact: (Or (Not x) (Not y)) => (Not (And x y));
    exact: (And c (Not d)) => (Movc d 0 c);
    exact: (Or c (Not d)) => (Movc d c ones);
    exact: (Ult 0 x) => (Ine x 0);
    exact: (Ult x 1) => (Ieq x 0);
    exact: (Uge 0 x) => (Ieq x 0);

    exact: (Iadd x 0) => x;
    exact: (Imul x 0) => 0;
    exact: (Imul x 1) => x;
    exact: (Ushr x 0) => x;
    exact: (Ishr x 0) => x;
    exact: (Umax x 0) => x;
    exact: (And x 0) => 0;
    exact: (And x ones) => x;
    exact: (Or x 0) => x;
    exact: (Udiv x n) => (Ushr x (Log2 n));
    exact: (Urem x n) => (And x (Iadd n ones));
    exact: (And [And x i] j) => (And x (And i j));
    exact: (Or [Or x i] j) => (Or x (Or i j));
    exact: (Iadd [Iadd x i] j) => (Iadd x (Iadd i j));
    exact: (Imul [Imul x i] j) => (Imul x (Imul i j));
    exact: (Iadd (Imul x i) (Imul x j)) => (Imul x (Iadd i j));
    // A constant moves to the outside of a sum, where it can meet another or become part of an address.
    exact: (Imul [Iadd x i] j) => (Iadd (Imul x j) (Imul i j));
    exact: (Iadd (Iadd x i) y) => (Iadd (Iadd x y) i);

    inexact fusing: (Add {Mul x y} z) => (Mad x y z);
    inexact fusing: (Add (Mad x y m) z) => (Mad x y (Add m z));
    exact fusing: (Iadd {Imul x y} z) => (Imad x y z);
    exact fusing: (Iadd (Imad x y (Imul z w)) i) => (Imad x y (Imad z w i));
}
