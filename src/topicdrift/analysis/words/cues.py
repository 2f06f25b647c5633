"""Two short lists that back up the statistics where position and capitals are not stored.

They are model-written, and no native speaker has checked them. Words with a common second
meaning, such as "bill" and "mark", are left out.
"""


def _words(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


# Greetings, thanks, forms of address, and the stage directions of a debate.
COURTESIES = _words(
    "thank thanks thx grateful gratitude appreciate appreciated appreciation please sorry hello hi",
    "hey dear regards sincerely cheers greetings congratulate congratulations congrats wishes",
    "sir madam ladies gentlemen gentleman gentlewoman hon honourable excellency excellencies",
    "colleagues applause laughter adjourn adjourned",
    "danke dank danken herzlich herzlichen bitte hallo grüße liebe lieber geehrte geehrter",  # de
    "geehrten verehrte verehrten herr herren damen kollege kollegen kollegin kolleginnen",
    "präsidentin beifall zuruf zurufe heiterkeit zwischenfrage tagesordnungspunkt drucksache",
    "merci remercie bonjour cordialement monsieur madame mesdames messieurs cher chers",  # fr
    "collègues applaudissements",
    "gracias hola saludos felicidades señor señora señores señoras señoría señorías",  # es
    "aplausos obrigado obrigada olá parabéns senhor senhora senhores sr sra",  # and pt
    "grazie ringrazio ciao buongiorno signor signora onorevole onorevoli colleghi applausi",  # it
    "bedankt dames heren heer mevrouw voorzitter collega",  # nl
    "tack tak takk hej hei herre fru talman kiitos arvoisa puhemies",  # sv, da, no, fi
    "dziękuję proszę panie pani szanowni marszałku oklaski",  # pl
    "спасибо пожалуйста здравствуйте уважаемые уважаемый коллеги аплодисменты",  # ru
    "дякую шановні шановний колеги teşekkür teşekkürler sayın değerli merhaba",  # uk, tr
    "terima kasih شكرا مرحبا धन्यवाद 谢谢 感谢 你好 各位 掌声 ありがとう ขอบคุณ",
)

GIVEN_NAMES = _words(
    "adam alan alexander andrea andreas andrew angela anna anne anthony antonio barbara bernd bob",
    "brian carl carlos charles chris christine christoph claudia daniel dave david dieter dirk",
    "edward elisabeth elizabeth eric eva francesco françois friedrich gabriele gary georg george",
    "gerhard giovanni giuseppe günter hans heinrich heinz helmut henry hermann horst ian ivan",
    "jacques james jan jane jean jeff jennifer jens jim joachim joe johann johannes john jonathan",
    "jorge josef joseph josé juan julia jörg jürgen karin karl katja katrin kevin klaus kurt laura",
    "linda lisa luis manfred manuel marc marco maria marie markus martin mary matthew matthias",
    "michael michel mike mohamed mohammed monika nicolas norbert oliver patrick paul pedro peter",
    "petra philippe pierre rainer ralf richard robert rudolf sabine sarah scott stefan stephan",
    "stephen steve steven susan susanne thomas tim tom ulrich ulrike ursula uwe volker walter",
    "werner wilhelm william wolfgang",
)
