"""The words that announce a value, in lower case and without accents.

They cover English, German, Spanish, French, Italian, Portuguese and Dutch. An underscore also
matches a space, a hyphen or nothing, so one entry serves prose and every style of key.
"""

from sampler.redaction.detectors.detector import any_of

NUMBER = any_of("numbers? nummer numero num nbr no nr id identifier identification code #")

PHONE = """
    phone telephone tel cell cellphone mobile mob fax landline whatsapp sms msisdn hotline
    phone_(?:home|work|office|primary|secondary)
    contact_(?:number|no) callback telefon telefono telefone telefoon handy mobil rufnummer movil
    celular cellulare (?:mon|de)_portable
"""
PHONE_VERB = """
    call(?:ed|ing)? text ring dial reach(?:ed|able)? contact(?:ed)? messages? my_number
    rufen? anrufen erreich(?:en|bar) meine_nummer llam[a-z]+ mi_numero (?:r?appel|joign)[a-z]+
    joindre mon_numero chiam[a-z]+ ligue
"""
OWN_NUMBER = """
    (?:your|his|her|our|best)_number (?:die|ihre|seine|unsere)_nummer (?:su|tu|el)_numero
    (?:son|votre|ton|le)_numero
"""
CARD = """
    card cc ccn pan visa mastercard amex maestro (?:credit|debit)_card (?:kredit)?karten?
    tarjeta carte carta cartao
"""
IBAN = "iban"
NATIONAL_ID = """
    ssn social_(?:security|insurance|number|num) national_(?:id|identity|identification|insurance)
    tax_(?:id|identification|number|no|file|payer|code) tin itin ein nino nhs passport
    driver'?s?'?_licen[sc]e driving_licen[sc]e dl_(?:number|no) (?:id|identity)_card aadhaa?r
    (?:government|state|voter|resident|personal|citizen)_id personnummer pesel bsn cpf curp
    steuer_(?:id|nummer|identifikationsnummer) (?:personal)?ausweis reisepass passnummer
    (?:sozial|renten)versicherungs fuhrerschein dni nie nif pasaporte seguridad_social cedula
    passeport securite_sociale nir numero_fiscal carte_d'identite permis_de_conduire
    codice_fiscale passaporto passaporte paspoort
"""
OWNER = """
    account acct a/c customer cust client user member membership subscriber patient employee emp
    staff student policy policyholder insurance beneficiary claimant applicant loyalty badge
    device serial vehicle licen[sc]e certificate record chart card loan tenant_account unique
    biometric plan registration wallet kunden konto mitglieds versicherten versicherungs personal
    patienten matrikel klant rekening
"""
"""With a word for "number" after it, each of these announces an account."""
ACCOUNT = """
    mrn medical_record health_plan routing aba sort_code bban bsb imei imsi vin npi medicare
    medicaid licen[sc]e_plate number_plate frequent_flyer
    (?:my|your|his|her|with)_id id_(?:number|no) kennzeichen
    identification_number matricul[ae] numero_(?:de_|di_|d')?(?:cuenta|cliente?|compte|conto?a?)
    numero_(?:de_|d')?(?:socio|poliza|paciente|empleado|dossier|contrat|adherent|abonne)
"""
HOLDER = "account acct employee patient customer member konto cuenta compte conto conta"
"""These announce an account only when a long number comes straight after."""
PIN = """
    pin cvv2? cvc2? otp passcode (?:security|verification|access|auth|one_time|2fa)_code
    card_verification_(?:value|code) geheimzahl prufziffer cryptogramme
"""
PASSWORD = """
    password passwd pwd pass_phrase passcode passwort kennwort contrasena clave mot_de_passe senha
    wachtwoord
"""
KEY = """
    (?:api|access|secret|private|account|licen[sc]e|auth|encryption|signing|subscription)_key
    secret token credentials? authorization sig signature pass pw
    (?:j|php)sess(?:ion)?id
"""
COOKIE = "cookies?"
USERNAME = """
    user_name user_id login screen_name nickname handle gamertag benutzer(?:name)? usuario
    nom_d'utilisateur identifiant nome_utente gebruikersnaam
"""
BIRTH = """
    dob d\\.o\\.b born birth birth_(?:date|day) bday geboren geb geburts(?:datum|tag) nacimiento
    naci(?:d[oa]|o)? naissance nee?_le nascita nat[oa]_il nascimento geboortedatum
"""
NAME = """
    (?:first|last|given|family|middle|maiden|full|sur|fore|legal|holder|owner)_name [fl]name
    (?:customer|patient|employee|passenger|guest|contact|recipient|applicant|student)(?:'s)?_name
    card_?holder account_holder name_on_card (?:vor|nach|familien)name apellidos? nombre_completo
    prenom nom_de_famille nom_complet cognome sobrenome (?:voor|achter)naam
"""
INTRODUCTION = """
    (?:my|his|her)_(?:first_|last_|full_|sur)?name_is my_name's mein_name_ist ich_heis+e me_llamo
    mi_nombre_es je_m'appelle mon_nom_est mi_chiamo meu_nome_e me_chamo mijn_naam_is mena_zovut
"""
POSTCODE = "zip zip_code post(?:al)?_code plz postleitzahl codigo_postal code_postal pin_code cep"
STREET_FIELD = """
    address(?:_line)?_[12]? addr street(?:_name|_address)?_[12]?
    (?:house|building)_(?:number|no|num)
    adresse anschrift stras+e hausnummer direccion domicilio indirizzo endereco
"""
POSITION = "coordinates? gps lat_lo?ng? geo_location"

LINK = any_of(
    f"{NUMBER} is was are as of at on to me us it its it's 's s be would should will reads new"
    " now ist lautet unter mich am der es el al est le au moi de du di e la"
)
"""Words that may stand between any cue and its value."""
OTHER_SUBJECT = any_of(
    """orders? invoices? tracking tickets? reference ref transactions? items? products? sku case
    confirmation booking reservation flight version model error amount balance total price limit
    fee costs? charged? paid since ending ends expir[a-z]+ issued until dated? died and or
    bestellung rechnung pedido factura seguimiento commande facture suivi"""
)
"""After one of these, a number no longer belongs to the cue."""
