"""Home Assistant's history: the download or a table of its states, the recorder's database, and the API's reply."""
