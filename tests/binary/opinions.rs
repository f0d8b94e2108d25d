//! Opinions, and how they are kept from the facts.

use crate::server::Server;
use crate::support::{RUN, Scratch, accepted, assert_mentions, triple};
use crate::world::{World, document};

const ALONE: &str = "run --opinions --corpus corpus";

/// Gives each sentence its own entities, by adding its number to their ids.
fn write_apart(scratch: &Scratch, sentences: &[&str]) {
    let line = |(number, marked): (usize, &&str)| {
        let mut marked_up = document(marked);
        for mention in marked_up["mentions"].as_array_mut().unwrap() {
            mention["entity"] = format!("{}{number}", mention["entity"].as_str().unwrap()).into();
        }
        format!("{marked_up}\n")
    };
    scratch.write("corpus/more.jsonl", sentences.iter().enumerate().map(line).collect::<String>());
}

fn with_sentences(sentences: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "corpus/a.jsonl",
        sentences.iter().map(|sentence| format!("{}\n", document(sentence))).collect::<String>(),
    );
    scratch
}

/// The cells of each published opinion.
pub fn opinions(scratch: &Scratch) -> Vec<Vec<String>> {
    scratch
        .ok("export --opinions")
        .lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect()
}

/// Each as its holder, a sign and its target, sorted. An author is "author".
pub fn stances(scratch: &Scratch) -> Vec<String> {
    let brief = |row: Vec<String>| {
        format!(
            "{}{}{}",
            row[1].split(':').next().unwrap(),
            if row[0] == "supports" { "+" } else { "-" },
            row[2]
        )
    };
    let mut all: Vec<String> = opinions(scratch).into_iter().map(brief).collect();
    all.sort();
    all
}

#[test]
fn each_wording_gives_its_holder_polarity_and_target() {
    let cases = [
        ("[Ada] criticised [Bo].", "Ada-Bo"),
        ("[Ada], who runs the mill, has warmly praised [Bo].", "Ada+Bo"),
        ("[Bo] was condemned by [Ada].", "Ada-Bo"),
        ("[Bo] came under fire from [Ada].", "Ada-Bo"),
        ("[Bo] won praise from [Ada].", "Ada+Bo"),
        ("[Ada] expressed her support for [Bo].", "Ada+Bo"),
        ("[Ada]'s criticism of [Bo] was noted.", "Ada-Bo"),
        ("[Ada] is opposed to [Bo].", "Ada-Bo"),
        ("[Bo] impressed [Ada].", "Ada+Bo"),
        ("[Ada] was disappointed in [Bo].", "Ada-Bo"),
        ("[Ada], a fierce critic of [Bo], left.", "Ada-Bo"),
        ("[Bo] supporter [Ada] left.", "Ada+Bo"),
        ("[Bo], whom [Ada] admires, left.", "Ada+Bo"),
        ("[Ada] likes [Bo].", "Ada+Bo"),
        ("[Ada] Slams [Bo] Over Taxes", "Ada-Bo"),
        ("[Ada] praised [Bo] but criticised [Cy].", "Ada+Bo Ada-Cy"),
        ("[Ada] and [Cy] accused [Bo] of theft.", "Ada-Bo Cy-Bo"),
        ("[Ada] called [Bo] a liar.", "Ada-Bo"),
        ("[Ada] described [Bo] as brilliant.", "Ada+Bo"),
        // Negation
        ("[Ada] never stopped admiring [Bo].", "Ada+Bo"),
        ("[Ada] has never failed to support [Bo].", "Ada+Bo"),
        ("[Ada] has not stopped criticising [Bo].", "Ada-Bo"),
        ("[Ada] does not support [Bo].", "Ada-Bo"),
        ("[Ada] doesn't like [Bo].", "Ada-Bo"),
        ("[Ada] refused to endorse [Bo].", "Ada-Bo"),
        ("[Ada] withdrew her support for [Bo].", "Ada-Bo"),
        ("[Ada] never criticised [Bo].", ""),
        ("[Ada], who never drank, praised [Bo].", "Ada+Bo"),
        ("[Ada] not only praised [Bo], she paid.", "Ada+Bo"),
        ("[Ada] sent no troops to support [Bo].", ""),
        // Who is the holder, and who the target
        ("[Bo] has the support of [Ada].", "Ada+Bo"),
        ("[Bo] lost the support of [Ada].", "Ada-Bo"),
        ("[Bo] won [Ada]'s praise.", "Ada+Bo"),
        ("[Bo] faces opposition from [Ada].", "Ada-Bo"),
        ("[Ada], who hates [Cy], praised [Bo].", "Ada+Bo Ada-Cy"),
        ("[Ada], a spokeswoman for [Cy], criticised [Bo].", "Ada-Bo"),
        ("[Ada] said that [Cy] called [Bo] a fraud.", "Cy-Bo"),
        ("[Ada] criticised [Bo] in [Tarn].", "Ada-Bo"),
        ("[Ada] criticised [Bo], and [Cy] agreed.", "Ada-Bo"),
        ("[Ada] defended [Bo] against [Cy].", "Ada+Bo"),
        ("[Ada] criticised [Bo], [Cy] and [Di].", "Ada-Bo Ada-Cy Ada-Di"),
        ("[Ada] attacked [Bo], a close ally of [Cy].", "Ada-Bo Bo+Cy"),
        // Saying and believing
        ("In [Ada]'s view, [Bo] is excellent.", "Ada+Bo"),
        ("[Ada] said that [Bo] is a fraud.", "Ada-Bo"),
        ("[Ada] claimed that [Bo] lied.", "Ada-Bo"),
        ("[Ada] thinks [Bo] is not honest.", "Ada-Bo"),
        ("[Ada] does not think that [Bo] is honest.", "Ada-Bo"),
        ("[Ada] said that [Bo] is clever but corrupt.", "Ada-Bo"),
        ("[Ada] did not say that [Bo] is a fraud.", ""),
        ("\"[Bo] is a genius,\" [Ada] said.", "Ada+Bo"),
        ("\"I admire [Bo],\" said [Ada].", "Ada+Bo"),
        ("According to [Ada], [Bo] is incompetent.", "Ada-Bo"),
        ("[Ada] said that [Cy] thinks [Bo] is a fraud.", "Cy-Bo"),
        ("[Ada] said that [Cy] criticised [Bo].", "Cy-Bo"),
        ("[Ada] said that [Bo] was born in May.", ""),
        // The author
        ("I would not recommend [Bo].", "author-Bo"),
        ("I do not like [Bo].", "author-Bo"),
        ("[Bo] is talented but lazy.", "author-Bo"),
        ("[Bo] is far from honest.", "author-Bo"),
        ("[Bo] is anything but honest.", "author-Bo"),
        ("[Bo]'s customer service is awful.", "author-Bo"),
        ("The brilliant [Bo] steals every scene.", "author+Bo"),
        ("[Bo] is a fraud.", "author-Bo"),
        ("[Bo] is not a good leader.", "author-Bo"),
        ("[Bo] is brilliant but dishonest.", "author-Bo"),
        ("I love [Bo].", "author+Bo"),
        ("I think [Bo] is wonderful.", "author+Bo"),
        ("That idiot [Bo] left.", "author-Bo"),
        ("Critics say [Bo] is a fraud.", ""),
        ("\"[Bo] is a fraud.\"", ""),
        ("[Bo] is a fraud investigator.", ""),
        ("The brother of [Bo] is a fraud.", ""),
        ("[Bo] failed to qualify.", ""),
        // No one holds these.
        ("[Ada] condemned the murder of [Bo].", ""),
        ("[Ada] rejected claims that [Bo] is corrupt.", ""),
        ("[Ada] praised [Bo]'s opponent.", ""),
        ("[Ada]'s brother criticised [Bo].", ""),
        ("[Ada] apologised for calling [Bo] a liar.", ""),
        ("[Ada] works in technical support at [Bo].", ""),
        ("[Ada] is expected to endorse [Bo].", ""),
        ("For [Ada], [Bo] is a genius.", ""),
        ("Is [Bo] a fraud?", ""),
        ("Did [Ada] criticise [Bo]?", ""),
        ("If [Ada] supports [Bo], he wins.", ""),
        ("[Ada] may endorse [Bo].", ""),
        ("[Ada] admires the [writer] Bo.", ""),
        ("[Ada] met a critic of [Bo].", ""),
        ("[Ada] was criticised for meeting [Bo].", ""),
        ("[Ada] crossed the Great Plains with [Bo].", ""),
    ];
    let scratch = Scratch::new();
    write_apart(&scratch, &cases.map(|(sentence, _)| sentence));
    scratch.ok(ALONE);
    let all = stances(&scratch);
    let is_wrong = |(number, (sentence, wanted)): (usize, (&str, &str))| {
        let of_case = all.iter().filter(|stance| {
            stance.rsplit(char::is_alphabetic).next() == Some(&number.to_string())
        });
        let found =
            Vec::from_iter(of_case.map(|stance| stance.replace(char::is_numeric, ""))).join(" ");
        (found != wanted).then(|| format!("{sentence} gives {found:?}"))
    };
    assert_eq!(Vec::from_iter(cases.into_iter().enumerate().filter_map(is_wrong)), [""; 0]);
    assert!(scratch.published().is_empty());
}

#[test]
fn the_manual_s_table_and_queries_hold() {
    let manual = include_str!("../../docs/opinions.md");
    let rows = manual.lines().filter(|line| line.contains(" | Bo | "));
    let rows: Vec<Vec<&str>> =
        rows.map(|line| line.split('|').skip(1).map(str::trim).collect()).collect();
    let marked: Vec<String> =
        rows.iter().map(|cells| cells[0].replace("Ada", "[Ada]").replace("Bo", "[Bo]")).collect();
    let scratch = with_sentences(&Vec::from_iter(marked.iter().map(String::as_str)));
    scratch.ok(ALONE);
    let found = scratch.select(
        "SELECT ?text ?expression ?value ?claim (SUBSTR(?text, ?start + 1, ?end - ?start) AS ?target) { GRAPH fm:opinionsGraph {
           ?o a marl:Opinion; marl:opinionText ?text; fm:expression ?expression; marl:polarityValue ?value; fm:strength ?strength;
              marl:extractedFrom [ fm:objectStart ?start; fm:objectEnd ?end ] FILTER (?strength = ABS(?value)) OPTIONAL { ?o fm:claim ?claim } } }",
    );
    assert_eq!((found.len(), rows.len()), (6, 6));
    for row in rows {
        let exported = found.iter().find(|exported| exported[0] == row[0]).unwrap();
        assert_eq!([&exported[1], &exported[3], &exported[4]], [row[3], row[5], "Bo"]);
        assert_eq!(exported[2].parse::<f64>(), row[4].parse());
    }
    let answers = manual
        .split("```sparql")
        .skip(1)
        .map(|block| scratch.select(block.split("```").next().unwrap()).len());
    assert_eq!(Vec::from_iter(answers), [4, 5, 1, 1]);
    assert!(scratch.select("SELECT * { ?s ?p ?o }").is_empty());
    assert_mentions(&scratch.ok("export --format nquads"), &["marl/ns#Opinion", "opinionsGraph"]);
    assert_mentions(&scratch.ok("export --opinions --format turtle"), &["marl:Opinion"]);
    assert_mentions(
        &scratch.ok("explain opposes Ada Bo"),
        &["as an opinion", "sharply criticised"],
    );
    assert_eq!(scratch.report()["opinions"]["by_authors"], 1);
    let by_author = opinions(&scratch).into_iter().find(|row| row[1].starts_with("author:"));
    assert_mentions(
        &scratch.ok(&format!("explain opposes {} Bo", by_author.unwrap()[1])),
        &["as an opinion", "a.jsonl, line 6", "the expression \"fraud\""],
    );
}

#[test]
fn a_judgement_is_no_fact_and_the_other_facts_stay() {
    let world =
        World::new().add("[Bo] is a fraud.").add("[Cy] is a baker.").add("[Ada] criticised [Bo].");
    let scratch = world.scratch();
    scratch.write("rules.toml", "[[rule]]\nname = 'is'\nrelation = 'is_a'\nphrases = true\npattern = '{subject:name} is a {object:common} <end>'\n[[rule]]\nname = 'no'\nrelation = 'opposes'\npattern = '{subject} criticised {object}'");
    scratch.ok(&format!("{RUN} --rules rules.toml"));
    let mut before: Vec<_> = scratch.published().into_keys().collect();
    let apart = [triple("is_a", "Bo", "phrase:fraud"), triple("opposes", "Ada", "Bo")];
    assert!(apart.iter().all(|fact| before.contains(fact)) && opinions(&scratch).is_empty());

    scratch.ok(&format!("{RUN} --rules rules.toml --opinions"));
    before.retain(|fact| !apart.contains(fact));
    assert_eq!(Vec::from_iter(scratch.published().into_keys()), before);
    assert!(before.contains(&triple("is_a", "Cy", "phrase:baker")));
    assert_eq!(stances(&scratch), ["Ada-Bo", "author-Bo"]);
    assert_mentions(&scratch.ok("explain is_a Bo phrase:fraud"), &["subjective (\"fraud\")"]);
}

#[test]
fn the_kb_teaches_new_wordings_and_its_own_opinions_are_listed() {
    let mut world = World::new();
    for (relation, wording) in
        [("opposes", "S gave O the cold shoulder."), ("supports", "S went to bat for O.")]
    {
        for number in 0..40 {
            let [subject, object] = world.state(["PER", "PER"], wording);
            world.add_fact(triple(relation, &subject, &object), number == 0);
        }
    }
    let scratch = world.scratch();
    scratch.ok(ALONE);
    assert!(opinions(&scratch).is_empty());
    scratch.ok(&format!("{RUN} --opinions"));
    let all = opinions(&scratch);
    let has = |fact: &[String; 3]| all.iter().any(|row| row[..3] == fact[..]);
    let is_opinion = |fact: &&[String; 3]| ["supports", "opposes"].contains(&fact[0].as_str());
    assert!(all.len() == 80 && world.hidden.iter().chain(&world.kb).filter(is_opinion).all(has));
    assert!(all.iter().any(|row| row[6] == "went to bat for"));
    assert!(!scratch.published().keys().any(|fact| is_opinion(&fact)));
}

#[test]
fn a_claim_is_what_its_holder_believes_and_no_more() {
    let scratch = with_sentences(&[
        "[Ada] denied that [Bo] is a fraud.",
        "[Cy] does not think that [Bo] is honest.",
        "[Di] said [Bo] is a liar, but [Ed] said [Bo] is a genius.",
    ]);
    scratch.ok(ALONE);
    let mut held = Vec::from_iter(
        opinions(&scratch).iter().map(|row| [1, 0, 5, 7].map(|at| &*row[at]).join(" ")),
    );
    held.sort();
    assert_eq!(
        held,
        [
            "Ada supports 0.40 it is not true that Bo is a fraud",
            "Cy opposes 0.49 it is not true that Bo is honest",
            "Di opposes 0.80 Bo is a liar",
            "Ed supports 0.80 Bo is a genius"
        ]
    );
}

#[test]
fn a_large_lexicon_loses_no_opinion_and_makes_none_of_plain_facts() {
    let scratch = with_sentences(&[
        "[Ada] is good.",
        "[Bo] is not very good.",
        "[Cy] is a fraud.",
        "[Di] was killed in May.",
        "[Ed] is a criminal lawyer.",
        "[Fay] denied meeting [Gus].",
    ]);
    scratch.write(
        "words",
        "good\t0.2\nvery\t0.4\nnot\t-0.3\nfraud\t0.1\nkilled\t-0.9\ncriminal\t-0.6\ndenied\t-0.6\n",
    );
    scratch.ok(&format!("{ALONE} --lexicon words"));
    assert_eq!(stances(&scratch), ["author+Ada", "author-Bo", "author-Cy"]);
}

#[test]
fn no_way_of_calling_names_gives_a_fact() {
    let scratch = with_sentences(&[
        "[Frauds] such as [Ada] abound.",
        "[Bo] and other [liars] left.",
        "[Cy] is a [con artist].",
        "[Di] is a [Fraud].",
        "[Ed] was convicted of [fraud].",
        "[Joy] is a [baker].",
    ]);
    scratch.write(
        "rules.toml",
        "[[rule]]\nname = 'any'\nrelation = 'with'\npattern = '{subject} ...4 {object}'",
    );
    scratch.ok(&format!("{ALONE} --rules rules.toml"));
    assert_eq!(scratch.pairs("with"), ["Ed fraud", "Joy baker"]);
}

#[test]
fn a_small_kb_neither_mirrors_opinions_nor_respells_their_entities() {
    let scratch = with_sentences(&[
        "[Ada|Ada Venn] blamed [Bo].",
        "[Cy] mocked [Di|Di Rusk].",
        "[Ed] blamed [Di|Di_Rusk].",
    ]);
    scratch
        .write("kb", "relation\tsubject\tobject\nopposes\tAda_Venn\tBo\nopposes\tBo\tAda_Venn\n");
    scratch.ok(&format!("{RUN} --opinions"));
    let targets = scratch.select(
        "SELECT DISTINCT ?target { GRAPH fm:opinionsGraph { [] marl:describesObject ?target } }",
    );
    assert!(targets.len() == 2 && stances(&scratch).contains(&"Ada_Venn-Bo".into()), "{targets:?}");
}

#[test]
fn a_model_keeps_its_lexicon_and_a_kept_model_its_opinions() {
    let scratch = with_sentences(&[
        "[Ada] roasted [Bo].",
        "[Cy] praised [Bo].",
        "[Di] blamed [Bo].",
        "[Ed] is zany.",
    ]);
    scratch.write("words.tsv", "word\tscore\n~roast\t-0.8\nblamed\t0\nZANY\t0.9\n");
    scratch.write("factmill.toml", "opinions = true\nlexicon = 'words.tsv'\ncorpus = 'corpus'");
    scratch.ok("run --threads 1");
    let first = scratch.ok("export --format nquads");
    assert_eq!(stances(&scratch), ["Ada-Bo", "Cy+Bo", "author+Ed"]);
    scratch.ok("run --threads 2 --force");
    assert_eq!(scratch.ok("export --format nquads"), first);
    scratch.write("corpus/b.jsonl", document("[Fay] mocked [Bo].").to_string());
    scratch.ok("run --keep-model");
    assert_eq!(stances(&scratch), ["Ada-Bo", "Cy+Bo", "Fay-Bo", "author+Ed"]);

    scratch.write("words.tsv", "zany\t-0.9\n");
    scratch.fails("run --keep-model", 1, &["lexicon"]);
    let found = accepted(&scratch.ok("extract --model output/current/model"));
    assert!(found.len() == 3 && found.contains_key(&triple("opposes", "Ada", "Bo")));
    scratch.ok("run");
    assert!(stances(&scratch).contains(&"author-Ed".into()));
    scratch.write("corpus/a.jsonl", "");
    scratch.fails("run", 1, &["1 opinions, and the last run had 4"]);
}

#[test]
fn an_entity_s_page_has_the_opinions_by_and_about_it_as_text() {
    let scratch = with_sentences(&[
        "[Ada] said that [Bo] is a fraud <script>x</script>.",
        "[Bo] praised [Cy].",
        "=1+1 aside, [Di] mocked [Cy].",
    ]);
    scratch.ok(ALONE);
    assert!(opinions(&scratch).iter().any(|row| row[9].starts_with("'=1+1")));
    let server = Server::start(&scratch, "");
    let page = server.page("/entity?id=Bo");
    let (about, held) = page.split_once("Opinions that it holds").unwrap();
    assert_mentions(
        about,
        &[
            "Opinions about it",
            "entity?id=Ada",
            "negative 0.80",
            "Holds that: Bo is a fraud &lt;script",
        ],
    );
    assert_mentions(held, &["entity?id=Cy", "positive 0.70"]);
    assert_mentions(&server.page("/search?q=cy"), &["2 opinions"]);
    for path in ["/", "/report", "/entity?id=Ada"] {
        let page = server.page(path);
        assert!(page.contains("Opinions") && !page.contains("<script>x"), "{path}");
    }
}

#[test]
fn any_words_in_any_order_give_sound_opinions() {
    let words = "[Ada] [Bo] [Cy] [Zoë] said that according to , \" ' s not n't but is a fraud good praised by critic of anti - called as I ( ) . who support for very and Slams é".split(' ');
    let (words, mut random) = (Vec::from_iter(words), fastrand::Rng::with_seed(9));
    let sentences: Vec<String> = (0..6000)
        .map(|_| {
            Vec::from_iter((0..random.usize(1..12)).map(|_| words[random.usize(..words.len())]))
                .join(" ")
        })
        .collect();
    let scratch = Scratch::new();
    write_apart(&scratch, &Vec::from_iter(sentences.iter().map(String::as_str)));
    scratch.ok(ALONE);
    let all = scratch.select("SELECT ?text ?expression ?value { GRAPH fm:opinionsGraph { [] marl:opinionText ?text; fm:expression ?expression; marl:polarityValue ?value } }");
    assert!(all.len() > 20 && all.len() == opinions(&scratch).len());
    assert!(all.iter().all(|row| row[0].contains(&row[1])
        && (0.01..=1.0).contains(&row[2].parse::<f64>().unwrap().abs())));
}
