//! The RDF terms that factmill publishes. `docs/graph.md` says what each means.

use oxigraph::model::NamedNodeRef;

macro_rules! namespace {
    ($prefix:ident = $iri:literal { $($constant:ident = $name:literal,)* }) => {
        pub mod $prefix {
            use super::NamedNodeRef;

            pub const NAMESPACE: &str = $iri;
            $(pub const $constant: NamedNodeRef<'static> = NamedNodeRef::new_unchecked(concat!($iri, $name));)*
        }
    };
}

namespace!(fm = "https://factmill.example/ns#" {
    KB_GRAPH = "kbGraph",
    EVIDENCE_GRAPH = "evidenceGraph",
    OPINIONS_GRAPH = "opinionsGraph",
    RUNS_GRAPH = "runsGraph",
    PROBABILITY = "probability",
    VERDICT = "verdict",
    BASIS = "basis",
    KNOWN_FACT = "KnownFact",
    START = "start",
    END = "end",
    ENDED = "ended",
    TIME_CUE = "timeCue",
    BEST_SENTENCE = "bestSentence",
    EVIDENCE = "Evidence",
    FOUND_BY = "foundBy",
    DOUBTED_BY = "doubtedBy",
    DOUBTING_EVIDENCE = "DoubtingEvidence",
    DOUBT = "doubt",
    CUE = "cue",
    SAID_BY = "saidBy",
    RANK = "rank",
    TEXT = "text",
    OFFSET = "offset",
    SUBJECT_START = "subjectStart",
    SUBJECT_END = "subjectEnd",
    OBJECT_START = "objectStart",
    OBJECT_END = "objectEnd",
    FILE = "file",
    LINE = "line",
    DOCUMENT = "document",
    URL = "url",
    TITLE = "title",
    DATE = "date",
    HOLDER = "holder",
    AUTHOR = "Author",
    EXPRESSION = "expression",
    STRENGTH = "strength",
    CLAIM = "claim",
    FIRST_FOUND_BY = "firstFoundBy",
    SEED = "seed",
    VERSION = "version",
});

namespace!(prov = "http://www.w3.org/ns/prov#" {
    ACTIVITY = "Activity",
    ENDED_AT_TIME = "endedAtTime",
    HAD_PRIMARY_SOURCE = "hadPrimarySource",
    WAS_DERIVED_FROM = "wasDerivedFrom",
    WAS_GENERATED_BY = "wasGeneratedBy",
});

namespace!(marl = "http://www.gsi.upm.es/ontologies/marl/ns#" {
    OPINION = "Opinion",
    POSITIVE = "Positive",
    NEGATIVE = "Negative",
    ALGORITHM_CONFIDENCE = "algorithmConfidence",
    DESCRIBES_OBJECT = "describesObject",
    EXTRACTED_FROM = "extractedFrom",
    HAS_POLARITY = "hasPolarity",
    OPINION_TEXT = "opinionText",
    POLARITY_VALUE = "polarityValue",
});

namespace!(schema = "http://schema.org/" {
    ORGANIZATION = "Organization",
    PERSON = "Person",
    PLACE = "Place",
    THING = "Thing",
});

namespace!(skos = "http://www.w3.org/2004/02/skos/core#" {
    ALT_LABEL = "altLabel",
});

pub const STANDARD_PREFIXES: [(&str, &str); 16] = [
    ("fm", fm::NAMESPACE),
    ("prov", prov::NAMESPACE),
    ("marl", marl::NAMESPACE),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
    ("owl", "http://www.w3.org/2002/07/owl#"),
    ("skos", skos::NAMESPACE),
    ("foaf", "http://xmlns.com/foaf/0.1/"),
    ("dcterms", "http://purl.org/dc/terms/"),
    ("schema", schema::NAMESPACE),
    ("dbr", "http://dbpedia.org/resource/"),
    ("dbo", "http://dbpedia.org/ontology/"),
    ("wd", "http://www.wikidata.org/entity/"),
    ("wdt", "http://www.wikidata.org/prop/direct/"),
    ("fb", "http://rdf.freebase.com/ns/"),
];
