// A bot that plays at random, repeatably, and never draws more tickets unless it must.
//
//     ttr-sim tournament --agents 'exec:node dice.js' random

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type !== "act") return;
  const liked = message.legal.filter((action) => action !== "tickets");
  const choices = liked.length ? liked : message.legal;
  console.log(choices[message.seed % choices.length]);
});
