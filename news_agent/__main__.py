from news_agent.cli.main import main

main(prog_name="news-agent")
