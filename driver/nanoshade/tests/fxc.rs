//! The flags of `nanoshade fxc`, and its disassembler.

mod support;

use nanoshade::{Container, disassemble, edit_container};
use support::{Folder, assert_has};

const TINT: &str = "
    float4 tint; Texture2D picture; SamplerState near;
    float4 main(float2 t : TEXCOORD) : SV_Target { return picture.Sample(near, t) * tint + GAIN; }";

fn folder() -> Folder {
    Folder::with(&[("a.fx", &TINT.replace("GAIN", "0.5"))])
}

#[test]
fn flags_have_any_case_and_may_come_from_a_file() {
    let folder = Folder::with(&[
        ("a b.fx", TINT),
        ("flags", "/t:PS_4_0\r\n-dGAIN=0.5\r\n/FO \"out.cso\"\r\n\"a b.fx\""),
    ]);
    folder.ok("fxc /NOLOGO /o3 /zPC /vd /gdp /Op /all_resources_bound @flags");
    let plain = self::folder();
    plain.ok("fxc /T ps_4_0 /Fo out.cso a.fx");
    assert_eq!(folder.read("out.cso"), plain.read("out.cso"));
}

#[test]
fn a_flag_that_changes_meaning_is_obeyed() {
    let folder = Folder::with(&[(
        "a.fx",
        "float4 k; float4 small(float4 t : T) : SV_Target { if (t.x < 1) t *= k; return t; }
         float4 large(float4 t : TEXCOORD) : SV_Target { if (t.x < 1) for (int i = 0; i < 19; i++) t = sin(t * k); return t; }
         float4 fused(float4 t : TEXCOORD) : SV_Target { return t * t + k; }",
    )]);
    for (flags, flag, part, is_added) in [
        ("/Tps_5_0 /Esmall", "/Gfp", "\nif_", true),
        ("/Tps_5_0 /Elarge", "/Gfa", "\nif_", false),
        ("/Tps_3_0 /Elarge", "/Gfa", " if_", false),
        ("/Tps_5_0 /Efused", "/Gis", "\nmad ", false),
        ("/Tps_2_0 /Efused", "/Gis", " mad ", false),
        ("/Tps_2_0 /Efused", "/Gpp", " mad_pp ", true),
    ] {
        let has = |flags: &str| folder.ok(&format!("fxc a.fx {flags}")).contains(part);
        assert_eq!(
            [has(flags), has(&format!("{flags} {flag}"))],
            [!is_added, is_added],
            "{flags} {flag}"
        );
    }
}

#[test]
fn a_flag_that_cannot_be_obeyed_is_refused_by_name() {
    for flag in ["/Gpp", "/Gch", "/compress", "/matchUAVs", "/Flx.lib", "/Gfa /Gfp"] {
        let ran = folder().run(&format!("fxc /Tps_5_0 a.fx {flag}"));
        assert!(ran.status == 2 && ran.said.contains(&flag[..3]), "{flag}: {}", ran.said);
    }
    folder().ok("fxc /Tps_5_0 a.fx /res_may_alias");
    let writer = Folder::with(&[(
        "a.fx",
        "RWBuffer<uint> b; [numthreads(1, 1, 1)] void main() { b[0] = 1; }",
    )]);
    writer.fails("fxc /Tcs_5_0 a.fx /res_may_alias", "/res_may_alias is refused");
}

#[test]
fn dumpbin_lists_the_code_that_the_compiler_does() {
    let code = |listing: String| {
        let lines = listing.lines().filter(|line| !line.starts_with("//"));
        lines
            .filter_map(|line| line.split(['(', ' ']).find(|word| !word.is_empty()))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let folder = folder();
    for profile in ["ps_2_0", "ps_3_0", "ps_4_0", "ps_5_0", "ps_4_0_level_9_3"] {
        folder.ok(&format!("fxc /T{profile} a.fx /Foa.cso /Fca.asm"));
        let listing = folder.ok("fxc /dumpbin a.cso");
        assert_has(&listing, &["float4 tint;", "0.5", "mad "], &[]);
        assert_eq!(code(listing), code(folder.text("a.asm")), "{profile}");
    }
    folder.fails("fxc /dumpbin a.fx", "cannot disassemble a.fx");
}

#[test]
fn a_listing_can_have_numbers_offsets_tokens_and_colour() {
    let folder = folder();
    let listing = folder.ok("fxc /Tps_4_0 a.fx /Ni /No /Lx /Fx-");
    assert_has(
        &listing,
        &["0x00000008: dcl_", "   0: 0x", "l(0x3f000000", "ret  // 0100003e"],
        &[],
    );
    assert_has(&folder.ok("fxc /Tps_2_0 a.fx /Cc"), &["<pre>", "texld r0"], &[]);
}

#[test]
fn damaged_bytecode_is_an_error_and_never_a_panic() {
    let effect = format!(
        "{} technique T {{ pass {{ PixelShader = compile ps_2_0 main(); }} }}",
        TINT.replace("GAIN", "1")
    );
    let folder = Folder::with(&[("a.fx", &effect)]);
    for profile in ["ps_3_0", "ps_5_0", "ps_4_0_level_9_1", "fx_2_0"] {
        folder.ok(&format!("fxc /T{profile} a.fx /Foa.cso"));
        let whole = folder.read("a.cso");
        for at in 0..whole.len() {
            assert!(
                disassemble(&whole[..at], Default::default()).is_err(),
                "{profile} cut at {at}"
            );
            for byte in [0, 0x7f, 0xff] {
                let mut damaged = whole.clone();
                damaged[at] = byte;
                assert!(
                    disassemble(&damaged, Default::default())
                        .map_or(true, |text| text.len() < 100_000)
                );
            }
        }
    }
}

#[test]
fn private_data_and_root_signatures_go_in_and_come_out() {
    let folder = folder();
    folder.write("private", "some data");
    folder.ok("fxc /Tps_5_0 a.fx /Foplain.cso");
    let plain = folder.read("plain.cso");
    folder.write(
        "root",
        edit_container(&plain, |all| all.0 = vec![(b"RTS0", &[1, 0, 0, 0])]).unwrap(),
    );
    folder.ok("fxc /Tps_5_0 a.fx /Fofull.cso /setprivate private /setrootsignature root");
    folder.shell("vkd3d-compiler full.cso -o a.spv");
    folder.ok("fxc /dumpbin full.cso /getprivate data /extractrootsignature again");
    assert_eq!(
        (folder.text("data"), folder.read("again")),
        ("some data".into(), folder.read("root"))
    );
    folder.ok("fxc /dumpbin full.cso /Qstrip_priv /Qstrip_rootsignature /Fobare.cso");
    assert_eq!(folder.read("bare.cso"), plain);
    folder.ok("fxc /dumpbin full.cso /Qstrip_reflect /Fobare.cso");
    assert!(Container::read(&folder.read("bare.cso")).unwrap().chunk(b"RDEF").is_none());
    folder.fails("fxc /dumpbin plain.cso /getprivate none /Fonone.cso", "has no private data");
    assert!(!folder.names("").iter().any(|name| name.starts_with("none")));
}

#[test]
fn messages_go_to_a_file_and_includes_are_named() {
    let folder = Folder::with(&[("a.fx", "#include \"b.h\""), ("b.h", TINT)]);
    folder.fails("fxc /Tps_4_0 a.fx /Fe log", "`GAIN` is not declared");
    assert_has(&folder.text("log"), &["`GAIN` is not declared"], &[]);
    assert_has(&folder.run("fxc /Tps_4_0 a.fx /DGAIN=1 /Vi").said, &["b.h is included"], &[]);
    folder.fails("fxc /Tps_4_0 a.fx /DGAIN=1 /Fo b.h", "would replace an input");
}
