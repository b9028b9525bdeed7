"""Digests rest on these stems, which are PyStemmer 3.1's."""

from hypothesis import given, strategies as st

from evenfall.actors.search.stems import opening_of, stem

KNOWN = """
skis:ski skies:sky news:news andes:andes early:earli ugly:ugli only:onli by:by is:is
miller's:miller caresses:caress ponies:poni ties:tie cried:cri gas:gas gaps:gap kiwis:kiwi
census:census agreed:agre feed:feed proceed:proceed exceedingly:exceed dying:die vying:vie
evening:evening herring:herring outing:outing inning:inning sing:sing hopping:hop added:add
egged:egg hoping:hope pasted:paste filing:file fixed:fix luxuriated:luxuri troubled:troubl
sized:size markedly:mark cry:cri say:say yearly:year enjoying:enjoy relational:relat
conditional:condit valency:valenc hesitancy:hesit digitizer:digit conformably:conform
radically:radic differently:differ analogously:analog vietnamization:vietnam predication:predic
operator:oper feudalism:feudal decisiveness:decis hopefulness:hope callousness:callous
formality:formal sensitivity:sensit possibility:possibl geology:geolog geologist:geolog
carelessly:careless hopefully:hope warmly:warm happily:happili triplicate:triplic formative:format
demonstrative:demonstr formalize:formal electricity:electr electrical:electr goodness:good
revival:reviv allowance:allow inference:infer airliner:airlin gyroscopic:gyroscop
adjustable:adjust defensible:defens irritant:irrit replacement:replac adjustment:adjust
dependent:depend adoption:adopt opinion:opinion communism:communism activate:activ
angularity:angular homologous:homolog effective:effect bowdlerize:bowdler probate:probat rate:rate
cease:ceas controlling:control roll:roll generously:generous universal:universal
university:universiti emergency:emergenc lateral:lateral organization:organiz
international:internat arsenal:arsenal paste:paste 0451:0451 smørrebrøds:smørrebrød
мельница:мельница
"""
PARTS = "a b e i l y t s ies ed ing ly bility ational izer enci ator iviti ness"


def test_words_have_the_stems_that_they_always_had():
    known = dict(pair.split(":") for pair in KNOWN.split())
    assert {word: stem(word) for word in known} == known


@given(st.lists(st.sampled_from(PARTS.split()), min_size=1, max_size=5).map("".join))
def test_any_word_can_be_found_from_its_stem(word):
    assert word.startswith(opening_of(stem(word)))
