"""The endpoint, through the clients that people use."""

import subprocess

import rdflib
import SPARQLWrapper
from rdflib.plugins.stores.sparqlstore import SPARQLStore

CAPITAL = "SELECT ?city { entity:China relation:capital ?city }"
BEIJING = rdflib.URIRef("https://factmill.example/entity/Beijing")


def test_curl(serve):
    command = ["curl", "--fail", "-H", "Accept: text/csv", f"{serve().address}/sparql"]
    for flags in (
        ["--get", "--data-urlencode", f"query={CAPITAL}"],
        ["--data-urlencode", f"query={CAPITAL}"],
        ["-H", "Content-Type: application/sparql-query", "--data-binary", CAPITAL],
    ):
        done = subprocess.run([*command, *flags], capture_output=True, text=True, check=True)
        assert done.stdout.split() == ["city", str(BEIJING)]


def test_sparqlwrapper(serve):
    client = SPARQLWrapper.SPARQLWrapper(f"{serve().address}/sparql")
    client.setQuery(CAPITAL)
    for method in (SPARQLWrapper.GET, SPARQLWrapper.POST):
        client.setMethod(method)
        client.setReturnFormat(SPARQLWrapper.JSON)
        assert client.queryAndConvert()["results"]["bindings"][0]["city"]["value"] == str(BEIJING)
        client.setReturnFormat(SPARQLWrapper.XML)
        assert str(BEIJING) in client.queryAndConvert().toxml()
    client.setQuery("DESCRIBE entity:China")
    assert BEIJING in client.queryAndConvert().objects()


def test_rdflib(serve):
    site = serve()
    endpoint = f"{site.address}/sparql"
    store = SPARQLStore(endpoint)
    new = rdflib.Graph(store, identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    exported = rdflib.Graph().parse(data=site.factmill("export", "--format", "turtle"))
    assert set(new) == set(exported)
    assert set(store.query("CONSTRUCT WHERE { ?s ?p ?o }")) == set(exported)
    known = rdflib.Graph(store, identifier="https://factmill.example/ns#kbGraph")
    assert len(known) == len((site.folder / "kb/sample.tsv").read_bytes().splitlines()) - 1
    description = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
    assert (None, description.endpoint, rdflib.URIRef(endpoint)) in rdflib.Graph().parse(endpoint)
