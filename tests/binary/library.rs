//! The library gives what the binary gives, and says why it fails.

use factmill::{Config, Document, Error, Model};

use crate::support::{Scratch, accepted};
use crate::world::{World, link};

fn document(marked: &str) -> Document {
    let mut document = Document::default();
    for (place, piece) in marked.split(['[', ']']).enumerate() {
        if place % 2 == 0 {
            document.text += piece;
            continue;
        }
        let (name, entity) = link(piece);
        let start = document.text.len();
        document.text += name;
        document = document.with_mention(start..start + name.len(), entity, "");
    }
    document
}

#[test]
fn data_in_memory_gives_the_facts_of_the_same_data_in_files() {
    let world = World::new();
    let scratch = world.scratch();
    scratch.ok("train --kb kb --corpus corpus --model model");
    let by_binary = accepted(&scratch.ok("extract --model model --kb kb --corpus corpus"));
    assert!(by_binary.len() >= 33);

    let documents: Vec<Document> = world.sentences.iter().map(|marked| document(marked)).collect();
    let mut config = Config::default();
    config.add_facts("facts", &world.kb).unwrap();
    let loaded = Model::load(scratch.path("model")).unwrap().with_kb(&config);
    config.add_documents("texts", &documents).unwrap();
    for model in [loaded, factmill::train(&config).unwrap()] {
        let facts = model.extract(&documents).unwrap();
        assert_eq!(facts.len(), by_binary.len());
        for fact in facts {
            assert!(by_binary.contains_key(&fact.triple().map(String::from)));
            assert!(documents.iter().any(|document| document.text == fact.evidence[0].text));
        }
        assert!(model.extract(&[]).unwrap().is_empty());
    }
}

#[test]
fn each_kind_of_failure_can_be_matched() {
    let scratch = Scratch::new();
    scratch.write("not-a-model", "text");
    scratch.write("settings.toml", "beta = 'high'");
    assert!(matches!(Model::load(scratch.path("not-a-model")), Err(Error::Model(_))));
    assert!(matches!(Config::from_file(scratch.path("settings.toml")), Err(Error::Settings(_))));

    let mut config = Config::default();
    assert!(
        matches!(config.set("betta", "1"), Err(Error::Usage(cause)) if cause.contains("beta?"))
    );
    assert!(matches!(factmill::train(&config), Err(Error::Usage(_))));
    let split_letter = Document::new("Zoë").with_mention(0..3, "Zoë", "");
    assert!(matches!(config.add_documents("texts", &[split_letter]), Err(Error::Input(_))));

    config.add_facts("facts", &[["met", "Ada", "Bo"]]).unwrap();
    config.add_documents("texts", &[document("[Ada] met [Bo].")]).unwrap();
    assert!(matches!(factmill::train(&config), Err(Error::NothingToLearn { .. })));
    config.training.beta = f64::NAN;
    assert!(matches!(factmill::train(&config), Err(Error::Usage(_))));
}
