//! The shapes of valid programs.

use nanoshade_syntax::Language::{self, Glsl, Hlsl};
use nanoshade_syntax::ast::*;

use crate::parse;
use crate::print::Printer;

#[track_caller]
fn items(language: Language, text: &str, expected: &str) {
    let (unit, messages) = parse(language, text);
    assert_eq!(messages, [""; 0]);
    assert_eq!(Printer(&unit).items(&unit.items), expected);
}

#[track_caller]
fn body(language: Language, text: &str, expected: &str) {
    items(language, &format!("void f() {{ {text} }}"), &format!("fn void f() {{{expected}}}"));
}

fn literal(language: Language, text: &str) -> ExprKind {
    let (unit, _) = parse(language, &format!("T x = {text};"));
    let Item::Variables(variables) = &unit.items[0] else { panic!("{text} does not parse") };
    unit[variables.declarators[0].initializer.unwrap()].kind
}

#[test]
fn precedence_and_associativity() {
    body(
        Glsl,
        "a || b ^^ c && d | e ^ f & g == h < i << j + k * l;",
        "(a || (b ^^ (c && (d | (e ^ (f & (g == (h < (i << (j + (k * l)))))))))));",
    );
    body(Glsl, "a - b - c, a = b >>= c;", "(((a - b) - c), (a = (b >>= c)));");
    body(Glsl, "a ? b, c : d ? e : f = g;", "(a ? (b, c) : (d ? e : (f = g)));");
    body(
        Glsl,
        "- -a[1].x++ + ++b;",
        "((Negate (Negate (PostIncrement a[1].x))) + (PreIncrement b));",
    );
    body(Glsl, "0xe+1;", "(14 + 1);");
}

#[test]
fn statements() {
    body(Glsl, "if (a) if (b) c; else d;", "if[a | if[b | c; | d;] | ]");
    body(Glsl, "for (;;) break; do continue; while (a);", "for[; |  |  | Break] do[Continue | a]");
    body(
        Glsl,
        "[[unroll, n(2)]] for (int i = 0; bool b = i; ++i) {}",
        "@unroll() @n(2) for[let int i = 0; | let bool b = i; | (PreIncrement i) | {}]",
    );
    body(
        Hlsl,
        "[branch] switch (a) { case b ? 1 : 2: default: discard; }",
        "@branch() switch[a | case (b ? 1 : 2): Default Discard]",
    );
}

#[test]
fn glsl_arrays() {
    body(Glsl, "float[2][] a[3] = {{1,}, b}, c;", "let float[2][] a[3] = {{1}, b}, c;");
    body(
        Glsl,
        "S[](x)[0].length(); gl_Data[0][1] = f(void);",
        "new S[](x)[0].length(); (gl_Data[0][1] = f());",
    );
}

#[test]
fn glsl_declarations() {
    items(
        Glsl,
        "layout(shared, set = 1 + 2) readonly buffer B { vec4 v[]; } b[2];",
        "block Layout(shared set=(1 + 2)) ReadOnly Buffer B {let vec4 v[];} b[2];",
    );
    items(
        Glsl,
        "layout(x) in; layout(y) buffer; invariant a, b; precision lowp int;",
        "qualify Layout(x) In ; qualify Layout(y) Buffer ; qualify Invariant a b; precision LowP int;",
    );
    items(
        Glsl,
        "subroutine(A, B) int[2] f(const in int, out S s[2]);",
        "fn Subroutine(A B) int[2] f(Const In int, Out S s[2]);",
    );
    items(
        Glsl,
        "subroutine uniform A s[2]; int x = s[0](1);",
        "let Subroutine() Uniform A s[2]; let int x = new s[0](1);",
    );
    items(Glsl, "uniform struct { int a; } s;", "let Uniform struct  {let int a;} s;");
}

#[test]
fn words_are_names_until_they_are_reserved() {
    items(
        Glsl,
        "#version 330\nstruct patch { int sample; }; patch buffer;",
        "let struct patch {let int sample;}; let patch buffer;",
    );
    body(Glsl, "int layout; layout = flat;", "let int layout; (layout = flat);");
    items(
        Hlsl,
        "void f(line V line[2], sample linear float sample) { point = texture; }",
        "fn void f(Line V line[2], Sample Linear float sample) {(point = texture);}",
    );
}

#[test]
fn casts_depend_on_scope() {
    body(
        Hlsl,
        "(float3)-a; (a)-b; (float[4])a.b; (float(a)) + 1;",
        "((Negate a) as float3); (a - b); (a.b as float[4]); (float(a) + 1);",
    );
    body(
        Hlsl,
        "typedef int T; { int T; (T)-1; } (T)-1;",
        "typedef let int T; {let int T; (T - 1);} ((Negate 1) as T);",
    );
    body(
        Hlsl,
        "(const unsigned int2)a; (unsigned)(a); (Unknown)0;",
        "(a as Const uint2); (a as uint); (0 as Unknown);",
    );
    body(
        Hlsl,
        "(vector<int, 2>)a; (vector<int, 2>(a)); (a < b > (c));",
        "(a as vector<int, =2>); new vector<int, =2>(a); ((a < b) > c);",
    );
    items(
        Hlsl,
        "namespace n { struct S {}; } int x = (::n::S)-n::f();",
        "namespace n {let struct S {};} let int x = ((Negate n::f()) as ::n::S);",
    );
}

#[test]
fn hlsl_type_arguments() {
    body(
        Hlsl,
        "typedef int2 I; unsigned I a; unsigned b;",
        "typedef let int2 I; let uint2 a; let uint b;",
    );
    items(
        Hlsl,
        "int N; Texture2DMS<unorm float4, N> a; Buffer<vector<int, 1 + 1>> b;",
        "let int N; let Texture2DMS<UNorm float4, =N> a; let Buffer<vector<int, =(1 + 1)>> b;",
    );
    body(
        Hlsl,
        "b.Load<float4>(0); b.x < int(1); Texture2D<T> t;",
        "b.Load<float4>(0); (b.x < int(1)); let Texture2D<T> t;",
    );
}

#[test]
fn hlsl_bindings() {
    items(
        Hlsl,
        "T a : A0 : register(T3, space2), b : register(ps_5_0, s[4]) : register(vs, c1), c : register(space1);",
        "let T a:A0:register(|t3||2), b:register(ps_5_0|s0|4|):register(vs|c1||), c:register(|||1);",
    );
    items(
        Hlsl,
        "cbuffer C : register(b0) { float a : packoffset(c2.z); } tbuffer T {};",
        "cbuffer C:register(|b0||) {let float a:pack(2 2);} tbuffer T {}",
    );
}

#[test]
fn hlsl_functions_and_structs() {
    items(
        Hlsl,
        "[numthreads(1, 2, 3)] [[vk::a(\"b\" \"c\")]] int f(int a : A = 1) : B;",
        "@numthreads(1, 2, 3) @vk::a('bc') fn int f(int a:A = 1):B;",
    );
    items(
        Hlsl,
        "struct D : B { static int m(); }; int D::m() { return 1; } struct D d;",
        "let struct D:B {fn Static int m();}; fn int D::m() {return 1;} let struct D d;",
    );
}

#[test]
fn effects() {
    items(
        Hlsl,
        "sampler s <string n = \"x\";>= sampler_state { Texture = <t>; F[1] = A | B; };",
        "let sampler s<let string n = 'x';> = states(Texture=t F[1]=(A | B));",
    );
    items(Hlsl, "S s[2] { { A = 1; }, {} };", "let S s[2] = {states(A=1), states()};");
    items(
        Hlsl,
        "technique10 T { pass { V = compile vs_2_0 f(1); Set(0); } pass P {} }",
        "technique10 pass(V=compile(vs_2_0, f(1)) Set=Set(0)) pass()",
    );
}

#[test]
fn directives_keep_their_place() {
    items(
        Hlsl,
        "struct S { int a;\n#pragma pack_matrix(row_major)\nint b; };\n#pragma z",
        "let struct S {let int a; #pack_matrix[( row_major )] let int b;}; #z[]",
    );
    items(Glsl, "#extension E : warn\nvoid f() {\n#pragma p\n}", "#Warn[E] fn void f() {#p[]}");
}

#[test]
fn literals() {
    body(
        Hlsl,
        "1.xxx; 1.0.xx; 2..rr; .5e+1h; 1f; 1.#INF; 017; '\\n'; 'a';",
        "1.xxx; 1.0.xx; 2.0.rr; 5.0; 1.0; inf; 15; 10; 97;",
    );
    let int = |language, text| match literal(language, text) {
        ExprKind::Int(int) => (int.value, int.decimal, int.unsigned, int.size),
        other => panic!("{other:?}"),
    };
    assert_eq!(int(Glsl, "0xFfU"), (255, false, true, IntSize::Plain));
    assert_eq!(int(Hlsl, "0b101u"), (5, false, true, IntSize::Plain));
    assert_eq!(int(Glsl, "0us"), (0, true, true, IntSize::Short));
    assert_eq!(int(Hlsl, "18446744073709551615llu"), (u64::MAX, true, true, IntSize::LongLong));
    let float = |language, text| match literal(language, text) {
        ExprKind::Float(float) => (float.single, float.suffix),
        other => panic!("{other:?}"),
    };
    assert_eq!(float(Glsl, "1.lf"), (1.0, FloatSuffix::Double));
    assert_eq!(float(Hlsl, "09.5L"), (9.5, FloatSuffix::Double));
    // Just above a tie between two floats, by less than a double can hold.
    assert_eq!(float(Glsl, "16777217.000000000001f"), (16777218.0, FloatSuffix::Float));
}

#[test]
fn hlsl_2021() {
    items(
        Hlsl,
        "template<typename T, int N = 2> T f(T x); int a = f<int, 3>(1) < b > c;",
        "template(type T, int N or =2) fn T f(T x); let int a = ((f<int, =3>(1) < b) > c);",
    );
    items(
        Hlsl,
        "enum class E : uint { A, B = 3 }; struct S { E e : 2; }; using namespace n; static_assert(1);",
        "let enum class E:uint {A B=3}; let struct S {let E e:bits(2);}; using n::*; assert(1);",
    );
}
