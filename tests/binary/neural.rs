//! The encoders. The pretrained ones are downloaded once.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use candle_core::{Device, Tensor};
use serde_json::{Value, json};

use crate::opinions::stances;
use crate::screens::table;
use crate::support::{Outcome, RUN, Scratch, accepted, assert_mentions, triple};
use crate::world::{World, document};

const TRAIN: &str = "train --kb kb --corpus corpus --neural tiny";

/// A BERT of two narrow layers with seeded weights, which knows the letters and the world's verbs.
fn write_tiny(scratch: &Scratch, seed: u64) {
    let letters =
        ('a'..='z').flat_map(|character| [character.to_string(), format!("##{character}")]);
    let words = "[PAD] [UNK] [CLS] [SEP] @ # . , founded started set born birthplace taught pupil trained was by in of".split(' ');
    let words: Vec<String> = words.map(String::from).chain(letters).collect();
    let (mut tensors, mut random) = (HashMap::new(), fastrand::Rng::with_seed(seed));
    let mut add = |name: String, shape: &[usize]| {
        let centre = f32::from(name.ends_with("Norm.weight"));
        let values = (0..shape.iter().product()).map(|_| centre + 0.4 * (random.f32() - 0.5));
        tensors
            .insert(name, Tensor::from_iter(values, &Device::Cpu).unwrap().reshape(shape).unwrap());
    };
    add("embeddings.word_embeddings.weight".into(), &[words.len(), 16]);
    add("embeddings.position_embeddings.weight".into(), &[70, 16]);
    let dense = [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ];
    let parts = dense.into_iter().chain(["attention.output.LayerNorm", "output.LayerNorm"]);
    for part in parts
        .flat_map(|name| [0, 1].map(|layer| format!("encoder.layer.{layer}.{name}")))
        .chain(["embeddings.LayerNorm".into()])
    {
        add(format!("{part}.weight"), if part.ends_with("Norm") { &[16] } else { &[16, 16] });
        add(format!("{part}.bias"), &[16]);
    }
    let config = json!({ "model_type": "bert", "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 70 });
    scratch.write("tiny/config.json", config.to_string());
    scratch.write("tiny/vocab.txt", words.join("\n"));
    scratch.write("tiny/tokenizer_config.json", "{}");
    candle_core::safetensors::save(&tensors, scratch.path("tiny/model.safetensors")).unwrap();
}

fn with_tiny(world: &World) -> Scratch {
    let scratch = world.scratch();
    write_tiny(&scratch, 1);
    scratch
}

fn bytes(scratch: &Scratch, name: &str) -> Vec<u8> {
    std::fs::read(scratch.path(name)).unwrap()
}

/// The bytes of all encodings of a run.
fn kept(scratch: &Scratch) -> u64 {
    scratch
        .path("output/.encoder")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().metadata().unwrap().len())
        .sum()
}

#[test]
fn each_level_learns_the_wording_and_is_named_in_the_evidence() {
    let long = format!("{0}[Bavedilo] founded [Kurimota] {0}", "and then, ".repeat(200));
    let world = World::new().add("[Nopurela] never founded [Sadevimo].").add(&long);
    for flags in ["", "--neural-layers 1 --neural-mentions masked", "--neural-layers all"] {
        let scratch = with_tiny(&world);
        scratch.write("factmill.toml", "neural_epochs = 25");
        scratch.ok(&format!("{RUN} --neural tiny {flags}"));
        let published = scratch.published();
        assert!(
            published.keys().all(|fact| world.hidden.contains(fact) || fact[1] == "Bavedilo")
                && published.len() >= 33,
            "{flags}"
        );
        let found = scratch
            .select("SELECT ?fact { GRAPH ?g { ?fact prov:wasDerivedFrom/fm:foundBy 'neural' } }");
        assert!(found.len() >= 30, "{flags}: {}", found.len());
        assert_mentions(
            &scratch.ok(&format!("explain {}", world.hidden.first().unwrap().join(" "))),
            &["  neural"],
        );
    }
}

#[test]
fn no_pair_is_scored_by_a_reader_that_saw_it() {
    let mut world = World::default();
    for n in 0..240 {
        let [one, other] = world.state(["Person", "Thing"], "S met O.");
        world.kb.extend((n % 2 == 0).then(|| triple("knows", &one, &other)));
    }
    let scratch = with_tiny(&world);
    scratch.write("factmill.toml", "neural_epochs = 100\nkb_coverage = 1");
    let precision = |failpoints: &str| {
        let mut command = scratch.command(
            "evaluate --kb kb --corpus corpus --neural tiny --neural-layers all --format json",
        );
        let scores: Value = serde_json::from_str(
            &Outcome::of(command.env("FAILPOINTS", failpoints)).expect(0).stdout,
        )
        .unwrap();
        scores["macro"]["average_precision"].as_f64().unwrap()
    };
    // The labels are noise, so only a reader that has learned a pair by heart can beat 0.5.
    let [held_out, leaked] = ["", "leak=return"].map(precision);
    assert!(held_out < 0.65 && leaked > 0.8, "{held_out} held out, and {leaked} with a leak");
}

#[test]
fn threads_and_kept_encodings_change_nothing_and_only_new_text_is_encoded() {
    let scratch = with_tiny(&World::new());
    let run = |flags: &str| {
        scratch.ok(&format!("{RUN} --neural tiny --force {flags}"));
        (scratch.ok("export"), kept(&scratch))
    };
    let first = run("--threads 1");
    assert_eq!(run("--threads 3"), first);
    scratch.write("corpus/more.jsonl", format!("{}\n", document("[Bavedilo] founded [Kurimota].")));
    let second = run("");
    assert!((first.1 + 1..first.1 + 1000).contains(&second.1));
    let file = scratch.path("output/.encoder").read_dir().unwrap().next().unwrap().unwrap().path();
    let mut damaged = std::fs::read(&file).unwrap();
    damaged[5000] ^= 0x40;
    std::fs::write(file, damaged).unwrap();
    assert_eq!(run(""), second);
}

#[test]
fn the_budget_bounds_what_is_read() {
    let scratch = with_tiny(&World::new());
    scratch.ok(&format!("{RUN} --neural tiny"));
    let all = kept(&scratch);
    scratch.ok(&format!("{RUN} --neural tiny --neural-budget 100"));
    assert!((all / 4..=all * 101 / 290).contains(&kept(&scratch)), "{} of {all}", kept(&scratch));
    assert!(scratch.published().len() >= 33);
}

#[test]
fn fine_tuning_that_was_killed_goes_on_to_the_same_model() {
    let scratch = with_tiny(&World::new());
    let line = |model: &str| format!("{TRAIN} --neural-layers 1 --threads 1 --model {model}");
    scratch.ok(&line("whole"));
    let killed = Outcome::of(
        scratch.command(&line("resumed")).env("FAILPOINTS", "write=4*off->return(kill)"),
    );
    assert_eq!(killed.code, None, "{}", killed.stderr);
    assert_mentions(
        &scratch.try_run(&line("resumed")).expect(0).stderr,
        &["goes on from a checkpoint"],
    );
    assert!(
        bytes(&scratch, "whole") == bytes(&scratch, "resumed")
            && !scratch.path("resumed.tmp").exists()
    );
    assert!(accepted(&scratch.ok("extract --model resumed --kb kb --corpus corpus")).len() >= 33);
}

#[test]
fn a_model_that_cannot_be_used_is_named_before_the_corpus_is_read() {
    let scratch = with_tiny(&World::new());
    scratch.ok(&format!("{TRAIN} --model model"));
    let refused = |flags: &str, words: &[&str]| {
        scratch.fails(&format!("run --kb kb --corpus missing {flags}"), 1, words)
    };
    refused("--neural ./absent", &["./absent", "neither a folder nor a name"]);
    refused("--neural-tagger tiny", &["tiny", "no token classifier"]);
    write_tiny(&scratch, 2);
    scratch.fails(
        "extract --model model --corpus missing",
        1,
        &["tiny", "changed since the training"],
    );
    let config = scratch.read("tiny/config.json");
    scratch.write("tiny/config.json", config.replace("\"hidden_size\":16", "\"hidden_size\":32"));
    refused("--neural tiny", &["tiny", "has the shape"]);
    scratch.write("tiny/model.safetensors", &bytes(&scratch, "tiny/model.safetensors")[..9000]);
    refused("--neural tiny", &["model.safetensors is cut short"]);
    scratch.write("tiny/config.json", config.replace("bert", "gpt2"));
    refused("--neural tiny", &["tiny", "architecture is gpt2"]);
}

#[test]
fn a_model_is_downloaded_once_from_a_hub_that_refuses_and_stalls() {
    let (scratch, listener) = (with_tiny(&World::new()), TcpListener::bind("127.0.0.1:0").unwrap());
    let (endpoint, folder) =
        (format!("http://{}", listener.local_addr().unwrap()), scratch.path("tiny"));
    std::thread::spawn(move || {
        let mut tries_for_weights = 0;
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let is_let_in = head[0].contains(" /org/tiny/resolve/")
                && head.iter().any(|header| header.ends_with("Bearer secret"));
            let body = std::fs::read(
                folder.join(head[0].split(' ').nth(1).unwrap().rsplit('/').next().unwrap()),
            )
            .ok();
            let body = if is_let_in { body } else { None };
            let (mut status, mut body) = body.map_or((404, Vec::new()), |body| (200, body));
            let is_for_weights = head[0].contains("safetensors");
            tries_for_weights += usize::from(is_for_weights);
            let range = head.iter().find_map(|line| {
                line.to_lowercase().strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok()
            });
            if let Some(start) = range {
                (status, body) = (206, body.split_off(start));
            } else if is_for_weights && tries_for_weights == 1 {
                (status, body) = (429, Vec::new());
            }
            write!(stream, "HTTP/1.1 {status} X\r\nX-Repo-Commit: abc123\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            if is_for_weights && tries_for_weights == 2 {
                stream.write_all(&body[..1000]).unwrap();
                // The connection stays open, and nothing more comes.
                std::mem::forget(stream);
            } else if head[0].starts_with("GET") {
                let _ = stream.write_all(&body);
            }
        }
    });
    let train = |name: &str, offline: &str| {
        let mut command = scratch
            .command(&format!("train --kb kb --corpus corpus --model model --neural {name}"));
        command.env_clear().env("HF_HOME", scratch.path("hf"));
        Outcome::of(command.envs([
            ("HF_ENDPOINT", &*endpoint),
            ("HF_TOKEN", "secret"),
            ("HF_HUB_DOWNLOAD_TIMEOUT", "1"),
            ("HF_HUB_OFFLINE", offline),
        ]))
    };
    assert_mentions(&train("org/tiny", "1").expect(1).stderr, &["org/tiny", "HF_HUB_OFFLINE"]);
    assert_mentions(&train("org/other", "0").expect(1).stderr, &["org/other", "no such model"]);
    train("org/tiny", "0").expect(0);
    let downloaded = bytes(&scratch, "hf/hub/models--org--tiny/snapshots/abc123/model.safetensors");
    assert!(downloaded == bytes(&scratch, "tiny/model.safetensors"));
    train("org/tiny", "1").expect(0);
}

#[test]
fn a_question_finds_a_relation_without_facts_and_it_is_unmeasured() {
    let sentences = [
        "[Ada Venn|Ada|PER] founded [Quillworks|Quill|ORG] with her savings.",
        "[Inkwell Press|Ink|ORG], which was started by [Bo Rusk|Bo|PER], hired [Cy Marsh|Cy|PER].",
        "[Di Frost|Di|PER] bought a chair from [Oakline|Oak|ORG].",
        "[Ed Lowe|Ed|PER] never founded [Penworks|Pen|ORG].",
    ];
    let scratch = Scratch::new();
    scratch.write("kb", "relation\tsubject\tobject\nowns\tAda\tTarn\n");
    scratch.write("corpus", sentences.map(|sentence| format!("{}\n", document(sentence))).concat());
    let declare = |rest: &str| {
        scratch.write(
            "factmill.toml",
            format!("[schema.founder]\nquestion = 'Who founded {{subject}}?'\n{rest}"),
        )
    };
    declare("");
    scratch.fails(RUN, 2, &["factmill.toml:2", "needs the types"]);
    declare("subject = 'ORG'\nobject = 'PER'");
    assert_mentions(&scratch.run(), &["its question, unmeasured"]);
    let mut pairs = scratch.pairs("founder");
    pairs.sort();
    assert_eq!(pairs, ["Ink Bo", "Quill Ada"]);
    assert_mentions(&scratch.ok("explain founder Quill Ada"), &["question Who founded {subject}?"]);
    assert_mentions(
        &scratch.read("output/current/report.html"),
        &["by the question", "unmeasured"],
    );
}

#[test]
fn a_token_classifier_stands_in_for_the_tagger() {
    let scratch = Scratch::new();
    scratch.write("text", "Zoë Venn moved to Norway after leaving Quillworks Inc last spring.");
    assert_eq!(
        scratch.converted("--corpus text --neural-tagger dslim/bert-base-NER"),
        [
            "[Zoë Venn|new:Zoë_Venn] moved to [Norway|new:Norway] after leaving [Quillworks Inc|new:Quillworks_Inc] last spring."
        ]
    );
}

#[test]
fn a_screen_reads_with_the_encoder_alone_and_in_a_run() {
    let scratch = with_tiny(&World::new().add("[Ada] praised [Bo] zzz"));
    let small = "--neural sentence-transformers/all-MiniLM-L6-v2";
    let kinds = [
        "lorry tractor bus van crane tram truck excavator",
        "day news",
        "puppy kitten horse sheep goat otter fox squirrel",
    ];
    let rows = kinds.iter().enumerate().flat_map(|(label, words)| {
        words.split(' ').map(move |word| format!("{label}\tthe {word} came\n"))
    });
    scratch.write("pets.tsv", format!("label\ttext\n{}", String::from_iter(rows)));
    let animals = "rabbit donkey badger hamster pony lamb beaver deer";
    let vehicles = "bulldozer taxi ambulance forklift locomotive jeep minibus scooter";
    let unseen = animals.split(' ').chain(vehicles.split(' '));
    scratch.write("new.txt", String::from_iter(unseen.map(|word| format!("the {word} came\n"))));
    // Of the 64 pairs of an animal and a vehicle, chance puts half in the right order.
    let pairs_in_order = |flags: &str| {
        let trained = scratch.ok(format!("screen train pets.tsv --model pets {flags}").trim());
        assert_mentions(&trained, &["regression"]);
        let applied = scratch.ok("screen apply new.txt --model pets");
        let value = |line: &str| line.split('\t').next().unwrap().parse::<f64>().unwrap();
        let values: Vec<f64> = applied.lines().skip(1).map(value).collect();
        let (animals, vehicles) = values.split_at(8);
        animals
            .iter()
            .map(|animal| vehicles.iter().filter(|&vehicle| animal > vehicle).count())
            .sum::<usize>()
    };
    let [without, with] = ["", small].map(pairs_in_order);
    assert!(without <= 48 && with == 64, "{without} without the encoder, and {with} with it");

    scratch.write("irony.tsv", table(&[("ironic", "zzz"), ("plain", ".")], 1));
    scratch.ok("screen train irony.tsv --model irony --neural tiny");
    scratch.write("factmill.toml", "[[screen]]\nmodel = 'irony'\nreverse = 'ironic'");
    scratch.ok(&format!("{RUN} --opinions"));
    assert_eq!(stances(&scratch), ["Ada-Bo"]);
    write_tiny(&scratch, 2);
    scratch.fails("screen apply new.txt --model irony", 1, &["changed"]);
}
