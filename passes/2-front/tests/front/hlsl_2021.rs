//! Templates, operators, enums and the rest of HLSL 2021, by their results and their errors.

use super::*;

fn dxc() -> Options {
    let mut options = hlsl(Stage::Compute);
    (options.hlsl_2021, options.hlsl.has_16_bit_types) = (true, true);
    options
}

/// The values of some expressions, after some statements.
#[track_caller]
fn assert_values(globals: &str, before: &str, expected: &[(&str, f32)]) {
    let store = |(at, (text, _))| format!("o[{at}] = float({text});");
    let stores = String::from_iter(expected.iter().copied().enumerate().map(store));
    let values = Vec::from_iter(expected.iter().map(|row| row.1));
    assert_floats(&dxc(), globals, &format!("{before} {stores}"), &values);
}

#[track_caller]
fn assert_refused(globals: &str, body: &str, message: &str) {
    let text = format!("{globals}\n[numthreads(1, 1, 1)] void main() {{ {body} }}");
    let (module, said) = attempt(&dxc(), &text);
    assert!(module.is_none() && said[0].contains(message), "{said:?}");
}

#[test]
fn function_templates_deduce_default_and_specialise() {
    let globals = "template<typename T> T twice(T x) { return x + x; }
        template<> int twice<int>(int x) { return 3 * x; }
        uint twice(uint x) { return 4 * x; }
        template<typename T = float, int N = 4> T part() { return T(1) / N; }
        template<typename T, int N> T last(vector<T, N> v) { return v[N - 1]; }
        template<typename T, uint N> uint length_of(T a[N]) { return N; }
        template<typename T> void swap(inout T a, inout T b) { T c = a; a = b; b = c; }";
    let before = "int i = 1; uint u = 1; float a[5], x = 1, y = 2; swap(x, y);";
    assert_values(
        globals,
        before,
        &[
            ("twice(1.5f)", 3.0),
            ("twice(i)", 3.0),
            ("twice(u)", 4.0),
            ("twice<uint>(u)", 2.0),
            ("part()", 0.25),
            ("part<int>()", 0.0),
            ("part<float, 8>()", 0.125),
            ("last(int3(7, 8, 9))", 9.0),
            ("length_of(a)", 5.0),
            ("x - y", 1.0),
        ],
    );
}

#[test]
fn struct_templates_specialise_and_recur() {
    let globals = "template<uint N> struct Factorial { static const uint value = N * Factorial<N - 1>::value; };
        template<> struct Factorial<0> { static const uint value = 1; };
        template<typename A, typename B> struct Same { static const bool value = false; };
        template<typename A> struct Same<A, A> { static const bool value = true; };
        template<typename T> struct Box { using Inner = T; T held; template<typename U> U as() { return (U)held; } T get(); };
        template<typename T> T Box<T>::get() { return held; }
        template<typename T> using Pair = vector<T, 2>;
        template<typename T> typename T::Inner open(T box) { return box.held; }";
    let before = "Box<Box<float>> b; b.held.held = 2.5; Pair<int> p = int2(3, 4);";
    assert_values(
        globals,
        before,
        &[
            ("Factorial<5>::value", 120.0),
            ("Same<int, int>::value", 1.0),
            ("Same<int, uint>::value", 0.0),
            ("b.held.as<int>()", 2.0),
            ("b.get().get()", 2.5),
            ("open(open(b))", 2.5),
            ("p.y", 4.0),
        ],
    );
}

#[test]
fn an_error_in_a_template_shows_how_it_came_about() {
    let text = "template<typename T> float inner(T x) { return x.missing; }
        template<typename T> float outer(T x) { return inner(x); }
        struct S { int a; }; [numthreads(1, 1, 1)] void main() { outer((S)0); }";
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("s", text);
    translate(file, &dxc(), &mut MemoryIncludes::default(), &mut sources, &mut diagnostics);
    let said = sources.render(diagnostics.iter().next().unwrap(), false);
    let places = ["missing", "inner<S>", "outer<S>"].map(|part| said.find(part).expect(&said));
    assert!(places.is_sorted(), "{said}");
}

#[test]
fn operators_are_methods() {
    let globals = "struct C { float re, im;
        C operator*(C b) { C c = { re * b.re - im * b.im, re * b.im + im * b.re }; return c; }
        C operator*(float k) { C c = { re * k, im * k }; return c; }
        C operator-() { return this * -1.0; }
        bool operator<(C b) { return re < b.re; }
        float operator[](int i) { return i == 0 ? re : im; }
        float operator()(float a, float b) { return a * re + b * im; } };";
    assert_values(
        globals,
        "C c = { 1, 2 };",
        &[("(c * c).re", -3.0), ("(c * 3.0)[1]", 6.0), ("-c < c", 1.0), ("c(10, 100)", 210.0)],
    );
}

#[test]
fn enums_count_and_convert() {
    let globals = "enum Plain { A, B = 5, C }; enum class Kind : uint { Low = 1, High = Low << 4 };
        int which(Kind k) { switch (k) { case Kind::Low: return 1; default: return 2; } } int which(uint k) { return 3; }";
    assert_values(
        globals,
        "",
        &[
            ("C + A", 6.0),
            ("(uint)Kind::High", 16.0),
            ("which(Kind::High)", 2.0),
            ("which(16u)", 3.0),
            ("Plain::B", 5.0),
            ("Kind::Low < Kind::High", 1.0),
        ],
    );
    assert_refused(globals, "Kind k = 1u;", "Kind");
    assert_refused(globals, "uint u = Low;", "Low");
}

#[test]
fn bit_fields_share_a_word() {
    let globals = "struct F { uint a : 4; uint b : 20; uint c : 12; int d : 3; };";
    let before = "F f = (F)0; f.a = 0x1f; f.b = 3; f.b += 2; f.c = 7; f.d = 5;";
    assert_values(
        globals,
        before,
        &[("f.a", 15.0), ("f.b", 5.0), ("f.c", 7.0), ("f.d", -3.0), ("sizeof(F)", 12.0)],
    );
}

#[test]
fn logic_is_short_and_has_functions_for_vectors() {
    let before = "int n = 0; bool no = false; no && ++n > 0; no ? ++n : n; and(no, ++n > 0); bool2 m = bool2(true, false);";
    assert_values(
        "",
        before,
        &[("n", 1.0), ("select(m, int2(1, 2), 7).y", 7.0), ("or(m, m.yx).y", 1.0)],
    );
    assert_refused("", "bool2 m = true; m = m && m;", "must be a scalar");
}

#[test]
fn scopes_and_casts_are_strict() {
    assert_refused("", "for (int i = 0; i < 2; i++) {} i = 1;", "`i`");
    let globals = "struct A { int x; }; struct B { int y; };";
    assert_refused(globals, "A a = { 1 }; B b = a;", "`B`");
    assert_values(globals, "A a = { 1 };", &[("((B)a).y", 1.0)]);
    assert_refused("static_assert(sizeof(float3) == 16, \"three\");", "", "three");
}

#[test]
fn names_come_in_by_using() {
    let globals = "namespace n { static const int a = 1; int f() { return 2; } namespace m { int g() { return 3; } } }
        using n::f; using namespace n::m; using Count = uint;";
    assert_values(globals, "Count const c = 4;", &[("f() + g() + c + n::a", 10.0)]);
}

#[test]
fn sized_numbers_keep_their_widths() {
    let before = "uint16_t s = 65535; s += 2; uint64_t l = 1ull << 40; half h = 2049; int8_t4_packed p = pack_clamp_s8(int4(200, -200, 1, -1));";
    assert_values(
        "",
        before,
        &[
            ("s", 1.0),
            ("l >> 38", 4.0),
            ("h", 2048.0),
            ("unpack_s8s32(p).y", -128.0),
            ("dot4add_u8packed(0x01020304, 0x01010101, 5)", 15.0),
            ("firstbithigh(l)", 40.0),
            ("asuint16(half(1))", 15360.0),
            ("sizeof(half3)", 6.0),
        ],
    );
}

#[test]
fn a_nested_struct_sees_the_whole_of_the_one_around_it() {
    let globals = "struct Wide { float x;
        struct Packed { uint bits; Wide unpack(); Wide one() { return make(1); } };
        static Wide make(float x) { Wide w = { x }; return w; }
        Packed pack() { Packed p = { f32tof16(x) }; return p; } };
        Wide Wide::Packed::unpack() { return make(f16tof32(bits)); }";
    assert_values(
        globals,
        "",
        &[("Wide::make(2.5).pack().unpack().x", 2.5), ("Wide::make(0).pack().one().x", 1.0)],
    );
}

#[test]
fn each_call_computes_a_default_argument() {
    let globals = "static int count = 0; int next() { return ++count; } int tenfold(int x = next()) { return 10 * x; }";
    assert_values(globals, "", &[("tenfold()", 10.0), ("tenfold(7)", 70.0), ("tenfold()", 20.0)]);
    assert_refused(
        &format!("{globals} int f(int x = tenfold()) {{ return x; }}"),
        "",
        "inside another",
    );
}

#[test]
fn textures_are_overloaded_by_the_precision_of_their_texels() {
    let globals = "Texture2D<half4> narrow; Texture2D wide; int f(Texture2D t) { return 1; } int f(Texture2D<half4> t) { return 2; }";
    assert_values(
        globals,
        "",
        &[
            ("f(wide)", 1.0),
            ("f(narrow)", 2.0),
            ("sizeof(narrow.Load(0))", 8.0),
            ("sizeof(wide[uint2(0, 0)])", 16.0),
        ],
    );
}

#[test]
fn a_derived_struct_may_add_only_methods() {
    let globals = "struct A { float x; float get() { return x; } }; struct B : A { float twice() { return 2 * get(); } };";
    assert_values(globals, "B b; b.x = 3;", &[("b.twice()", 6.0)]);
}

#[test]
fn a_variable_may_hide_a_struct() {
    let globals = "struct Light { float power; }; static Light Light = { 3 }; static struct Light other = { 4 };";
    assert_values(globals, "", &[("(Light.power) + other.power", 7.0)]);
    assert_refused("typedef float Light; static float Light;", "", "already declared");
}

#[test]
fn a_prototype_may_name_a_struct_before_its_definition() {
    let globals = "struct B; float first(struct A a); float second(B b);
        struct A { float x; }; struct B { float y; };
        float first(A a) { return a.x; } float second(B b) { return b.y; }";
    assert_values(globals, "", &[("first((A)2) + second((B)5)", 7.0)]);
}
