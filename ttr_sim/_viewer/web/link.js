// Requests to the play server.

class Link {
  /** Resolves to the server's {state, answer, error}, or to {lost} with the reason that there is none. */
  async request(path, body) {
    const headers = { "Content-Type": "application/json", "X-Run": this.run };
    try {
      const response = await fetch(path, body && { method: "POST", headers, body: JSON.stringify(body) });
      const run = response.headers.get("X-Run");
      this.run ??= run;
      if (run && run !== this.run) return new Promise(() => location.reload()); // perhaps another board
      return response.status >= 500
        ? { lost: "The server failed. Its terminal says why." }
        : await response.json();
    } catch {
      return { lost: "The server does not answer. If it was stopped, start ttr-sim play again." };
    }
  }

  /** The address of a file of one game, which stays that game's after another is dealt. */
  address(file, game) {
    return `${file}?run=${this.run}&game=${game}`;
  }
}
