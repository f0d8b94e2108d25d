//! What every reader must do, whatever its format.

use std::io::Write;

use crate::support::{Scratch, assert_mentions, gzip};
use crate::world::World;
use crate::writers::{CORPORA, KBS};

/// Freebase's relations start with a slash.
const RELATIONS: &str = "--relations founded=founded,born_in=born_in,mentor_of=mentor_of";

/// Each format's name, the flag that reads it, and a small file.
fn samples(facts: usize) -> Vec<(&'static str, &'static str, Vec<u8>)> {
    let world = World::with(facts, |_, _| false);
    let corpora = CORPORA.map(|(name, write)| (name, "--corpus", write(&world.sentences)));
    corpora.into_iter().chain(KBS.map(|(name, write)| (name, "--kb", write(&world.kb)))).collect()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_corpus_gives_the_same_mentions() {
    let (world, scratch) = (World::with(5, |_, _| false), Scratch::new());
    let mentions =
        world.sentences.iter().flat_map(|sentence| sentence.split(['[', ']']).skip(1).step_by(2));
    let names = mentions
        .filter_map(|mention| mention.split_once('|'))
        .map(|(name, id)| format!("rdfs:label\t{id}\t{name}\nis\t{id}\t{id}_2\n"));
    scratch.write("kb", format!("relation\tsubject\tobject\n{}", names.collect::<String>()));
    for (name, write) in CORPORA {
        scratch.write(name, write(&world.sentences));
        assert_eq!(
            scratch.converted(&format!("--kb kb --corpus {name}")).join("\n\n"),
            world.sentences.join("\n\n"),
            "{name}"
        );
    }
}

#[test]
fn every_kb_gives_the_same_facts() {
    let world = World::with(5, |_, _| false);
    let scratch = world.scratch();
    let expected = scratch.ok("convert --kb kb");
    assert_eq!(expected.lines().count(), 16);
    for (name, write) in KBS {
        scratch.write(name, write(&world.kb));
        assert_eq!(scratch.ok(&format!("convert --kb {name} {RELATIONS}")), expected, "{name}");
        assert_eq!(
            scratch.ok(&format!("convert --kb {name} --relations founded")).lines().count(),
            6,
            "{name}"
        );
    }
}

#[test]
fn folders_of_all_formats_publish_what_the_basic_ones_do() {
    let (world, scratch) = (World::new(), Scratch::new());
    let linked = &CORPORA[..8];
    for ((name, write), part) in
        linked.iter().zip(world.sentences.chunks(world.sentences.len().div_ceil(linked.len())))
    {
        scratch.write(&format!("corpus/{name}"), write(part));
    }
    for ((name, write), part) in KBS.iter().zip(world.kb.chunks(world.kb.len().div_ceil(KBS.len())))
    {
        scratch.write(&format!("kb/{name}"), write(part));
    }
    scratch.ok(&format!("run --kb kb --corpus corpus {RELATIONS}"));
    let title = |id: &String| id.rsplit('/').next().unwrap().to_owned();
    assert_eq!(
        scratch
            .published()
            .keys()
            .map(|fact| fact.each_ref().map(title))
            .collect::<std::collections::BTreeSet<_>>(),
        world.hidden
    );
}

#[test]
fn packing_and_threads_change_nothing_and_a_cut_file_is_named() {
    let scratch = Scratch::new();
    type Packer = fn(&[u8]) -> Vec<u8>;
    let packers: [Packer; 4] = [
        |bytes| gzip(bytes),
        bzip2,
        |bytes| liblzma::encode_all(bytes, 1).unwrap(),
        |bytes| zstd::encode_all(bytes, 1).unwrap(),
    ];
    for (name, flag, bytes) in samples(300) {
        scratch.write(name, &bytes);
        let expected = scratch.ok(&format!("convert {flag} {name} --threads 1"));
        for pack in packers {
            let (first, second) = bytes.split_at(bytes.len() / 2);
            let packed = [pack(first), pack(second)].concat();
            scratch.write(name, &packed);
            assert!(
                scratch.ok(&format!("convert {flag} {name} --threads 3")) == expected,
                "{name}"
            );
            scratch.write(name, &packed[..packed.len() - 5]);
            let outcome = scratch.try_run(&format!("convert {flag} {name}"));
            assert_eq!(outcome.code, Some(1), "{name}");
            assert_mentions(&outcome.stderr, &[&format!("error: {name}"), "cut short"]);
        }
    }
}

#[test]
fn damage_gives_valid_output_or_an_error_that_names_the_file() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(1));
    let scraps: [&[u8]; 12] = [
        b"\xff\xff\xff\x7f",
        b"\x7f\xff\xff\xff",
        b"[[",
        b"{{",
        b"<",
        b"\"",
        b"\n",
        "é".as_bytes(),
        b"&#",
        b"\\u",
        b"99999999999",
        b"</a>",
    ];
    for (name, flag, sound) in samples(1) {
        for _ in 0..25 {
            let mut bytes = sound.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..bytes.len());
                let end = bytes.len().min(at + random.usize(..9));
                bytes.splice(at..end, scraps[random.usize(..scraps.len())].iter().copied());
            }
            scratch.write(name, bytes);
            let outcome = scratch.try_run(&format!("convert {flag} {name}"));
            if outcome.code == Some(0) && outcome.stdout.lines().count() > 1 {
                scratch.write("again", &outcome.stdout);
                let again = scratch.try_run(&format!("convert {flag} again")).expect(0);
                assert!(!again.stderr.contains("set aside"), "{name}: {}", again.stderr);
            } else if outcome.code != Some(0) {
                assert_mentions(&outcome.expect(1).stderr, &[name]);
            }
        }
    }
}

#[test]
fn a_file_on_the_wrong_side_is_told_where_it_belongs() {
    let scratch = Scratch::new();
    for (name, flag, bytes) in samples(1) {
        let other = if flag == "--kb" { "--corpus" } else { "--kb" };
        if !["opennre", "mediawiki", "infoboxes", "plain"].contains(&name) {
            scratch.write(name, bytes);
            scratch.fails(
                &format!("convert {other} {name}"),
                1,
                &[name, &format!("give it as {flag}")],
            );
        }
    }
}
